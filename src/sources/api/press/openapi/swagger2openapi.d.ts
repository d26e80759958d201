declare module "swagger2openapi" {
  const converter: { convertObj(swagger: object, options: object): Promise<{ openapi: Record<string, unknown> }> };
  export default converter;
}
