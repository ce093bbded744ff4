import express from "express";

/** A blind issuance request for the demo's largest schema fits several times over. Its Content-Type is not read. */
const BODY = { limit: "256kb", type: () => true };

export const jsonBody = express.json(BODY);
export const bytesBody = express.raw(BODY);
