// A page with no bundler cannot import a package, so the build copies the library's code into this file.
export { base64 } from "@scure/base";
