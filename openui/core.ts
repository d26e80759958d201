export * from "@openuidev/lang-core";
