import { expect, test } from "vitest";
import { issueFor, issueLink, issueThatFits, LONGEST_LINK } from "./issue.ts";

const fault = { at: "now", source: "cli", during: "run", versions: "1", times: 1, detail: "Error: a & b #1\n  at f" };

test.each([
  ["https://github.com/owner/name", "https://github.com/owner/name/issues/new?"],
  ["https://github.com/owner/name.git", "https://github.com/owner/name/issues/new?"],
  ["https://github.com/owner/name/issues/", "https://github.com/owner/name/issues/new?"],
  ["https://git.example/owner/name/issues/new/choose#top", "https://git.example/owner/name/issues/new?"],
  ["https://git.example/owner/name/issues/new?labels=bug", "https://git.example/owner/name/issues/new?labels=bug&"],
  ["https://tracker.example/report", "https://tracker.example/report?"],
])("an issue for %s is made at %s", (tracker, start) => {
  expect(issueLink(tracker, { title: "a & b", body: "#1" })).toBe(`${start}title=a+%26+b&body=%231`);
});

test("a fault's text cannot close its fence", () => {
  expect(issueFor({ ...fault, detail: "x\n```\n@someone" }).body).toMatch(/^````text\n.*@someone\n````\n$/ms);
});

test("a long stack is cut to fit in a link, and says so", () => {
  const tracker = "https://tracker.example/issues";
  const issue = issueThatFits({ ...fault, detail: `Error: long\n${"  at 🙂 é\n".repeat(1500)}` }, tracker);
  expect(issueLink(tracker, issue).length).toBeLessThanOrEqual(LONGEST_LINK);
  expect(issue).toMatchObject({ title: "Error: long", body: expect.stringContaining("cut to fit") });
  expect(issueThatFits(fault, tracker)).toEqual(issueFor(fault));
});
