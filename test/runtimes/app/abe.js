export * from "abke/abe";
