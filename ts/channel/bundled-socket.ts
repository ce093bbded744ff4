/** What `#socket` means outside Node, so that a bundler finds a harmless module and leaves `ws` out. */

export { dial } from "./browser-socket.js";
