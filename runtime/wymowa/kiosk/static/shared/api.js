// Calls to the server that served this page.

export class ApiError extends Error {
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

export const headers = {};

/** `body` is a WAV file's ArrayBuffer, or anything else as JSON. So is what comes back. */
export async function call(method, path, body) {
  const audio = body instanceof ArrayBuffer;
  const response = await fetch(`/api${path}`, {
    method,
    headers: { ...headers, "Content-Type": audio ? "audio/wav" : "application/json" },
    body: audio ? body : JSON.stringify(body),
  });
  const json = response.headers.get("Content-Type") === "application/json";
  const content = await (json ? response.json() : response.arrayBuffer());
  if (!response.ok) throw new ApiError(response.status, content.error ?? response.statusText);
  return content;
}
