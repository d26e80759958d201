import type { Reply } from "../../src/contract/api.ts";
import { address } from "../address.ts";
import { ApiError, session } from "../api.ts";

/** Sends a file and gives its upload id. It uses XHR because fetch cannot report an upload's progress. */
export function upload(file: File, onProgress: (bytes: number) => void, signal: AbortSignal): Promise<string> {
  return new Promise((resolve, reject) => {
    signal.throwIfAborted();
    const request = new XMLHttpRequest();
    request.open("POST", address("/api/upload", { name: file.name }));
    const headers = { ...session.headers(), "content-type": "application/octet-stream" };
    for (const [name, value] of Object.entries(headers)) request.setRequestHeader(name, value);
    request.responseType = "json";
    request.upload.onprogress = ({ loaded }) => onProgress(loaded);
    request.onloadend = () => {
      const reply: Reply<"upload"> | null = request.response;
      if (reply?.ok) return resolve(reply.upload);
      reject(
        new ApiError(
          reply?.error ?? {
            code: "bad_file",
            message: `${file.name} did not reach Snappy OS.`,
            hint: "Check that Snappy OS is running and that the file is still there, then try again.",
          },
        ),
      );
    };
    signal.addEventListener("abort", () => request.abort());
    request.send(file);
  });
}
