// The types of Python's requests and replies, generated from the handlers' annotations.
import type { Requests } from "../../generated/python.d.ts";

export type * from "../../generated/python.d.ts";

export type RequestName = keyof Requests;
/** Omits `usage_context`, which a mutation adds when it sends the request. */
export type Request<Name extends RequestName> = Omit<Requests[Name]["request"], "usage_context">;
export type Reply<Name extends RequestName> = Requests[Name]["reply"];
/** The cumulative result that some requests send with their progress. */
export type PartialReply<Name extends RequestName> = Requests[Name] extends { partial: infer Part }
  ? Part
  : never;
