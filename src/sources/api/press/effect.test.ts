import { expect, test } from "vitest";
import { effectOf, effectOfChange } from "./effect.ts";

test.each([
  ["GET /repos/{repo}/issues", {}, "read"],
  ["GET /repos/{repo}/issues/{n}/lock", { editable: true }, "read"],
  ["GET /jobs/{id}/run", { summary: "Get the latest run" }, "read"],
  ["GET /jobs/{id}/run", { operationId: "showRun" }, "read"],
  ["GET /transfer", { lists: true }, "read"],
  ["GET /transfer/{id}", {}, "read"],
  ["GET /sync-status", {}, "read"],
  ["GET /senders", {}, "read"],
  ["GET /jobs/{id}/run", {}, "write"],
  ["GET /items/{id}/markAsRead", {}, "write"],
  ["GET /lights/toggle", {}, "write"],
  ["GET /doPayment", {}, "write"],
  ["GET /transfer", {}, "write"],
  ["GET /api/vote", {}, "write"],
  ["GET /rmuser", {}, "write"],
  ["GET /cache/flush", {}, "destructive"],
  ["GET /pulls/{n}/merge", { summary: "Check if a pull request has been merged" }, "read"],
  ["GET /deploy_keys/{id}", { operationId: "getDeployKey" }, "read"],
  ["GET /updates", { lists: true }, "read"],
  ["GET /update-requests", {}, "read"],
  ["GET /signing-key.gpg", {}, "read"],
  ["GET /users.info", {}, "read"],
  ["GET /qr", { summary: "Generate a QR code", operationId: "generateQr" }, "read"],
  ["GET /auth.revoke", {}, "destructive"],
  ["GET /posts/delete/{id}", { summary: "Get rid of a post" }, "destructive"],
  ["GET /queue/purge", { lists: true }, "destructive"],
  ["GET /api?action=deleteUser", {}, "destructive"],
  ["GET /dialog.open", {}, "write"],
  ["GET /workflows.stepCompleted", {}, "write"],
  ["GET /logout", { operationId: "getLogout" }, "write"],
  ["GET /sms/send", {}, "write"],
  ["GET /servers/{id}/start", { summary: "Starts a server" }, "write"],
  ["POST /contacts/search", {}, "read"],
  ["POST /databases/{id}/query", {}, "read"],
  ["POST /users.list", {}, "read"],
  ["POST /v1/{name}:batchGet", {}, "read"],
  ["POST /#X-Amz-Target=Store.DescribeTable", { operationId: "DescribeTable" }, "read"],
  ["POST /", { operationId: "ListTables" }, "read"],
  ["POST /folders/{id}/list", { summary: "Create a list" }, "write"],
  ["POST /search", { creates: true }, "write"],
  ["POST /search-indexes", {}, "write"],
  ["POST /query", { summary: "Execute a statement" }, "write"],
  ["POST /users/getOrCreate", {}, "write"],
  ["POST /notifications/read", {}, "write"],
  ["POST /oauth/token", { operationId: "getToken" }, "write"],
  ["POST /mailing", { operationId: "postMailingList" }, "write"],
  ["POST /graphql", {}, "write"],
  ["PUT /search", {}, "write"],
  ["POST /messages/{id}/untrash", { summary: "Removes the message from the trash" }, "write"],
  ["POST /messages/batchDelete", {}, "destructive"],
  ["POST /invoices/{id}/void", {}, "destructive"],
  ["DELETE /search", {}, "destructive"],
])("%s %j is a %s", (request, clues, effect) => {
  const [method, path] = request.split(" ");
  expect(effectOf({ method, path, ...clues })).toBe(effect);
});

test("a change is destructive by its name, wherever the verb is", () => {
  const names = ["issueDelete", "removeLabel", "cancelOrder", "issueCreate", "dropZoneUpdate"];
  expect(names.map(effectOfChange)).toEqual(["destructive", "destructive", "destructive", "write", "write"]);
});
