export * from "@openuidev/react-lang";
