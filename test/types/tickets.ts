import { createTickets, type ServerOptions, type TicketLogin } from "abke/server";
import express from "express";
import Fastify from "fastify";

const tickets = createTickets({ origin: "https://shop.example" });

export const onSession: ServerOptions["onSession"] = tickets.issue;
express().post("/session", tickets.handler);
Fastify().post("/session", tickets.handler);
express().post("/token", async (request, response) => response.json(await tickets.redeem(request)));
Fastify().post("/token", (request): Promise<TicketLogin> => tickets.redeem(request));

// @ts-expect-error: the origin is required
createTickets({});
