/** Quotes a name for SQLite, so that no column or table name can become syntax. */
export const quoteName = (name: string): string => `"${name.replaceAll('"', '""')}"`;

export const tableName = (source: string, table: string): string => `${quoteName(source)}.${quoteName(table)}`;
