import type { RepeatedFault } from "@lanebook/kernel/server";

export interface Issue {
  title: string;
  body: string;
}

/** GitHub refuses a longer address. */
export const LONGEST_LINK = 8000;
const LONGEST_TITLE = 100;

export const headline = ({ detail }: RepeatedFault): string => detail.trim().split("\n", 1)[0] ?? "";

/** The fault's text goes in a fence that it cannot close, so that it mentions and links nothing. */
export function issueFor(fault: RepeatedFault, detail = fault.detail): Issue {
  const { source, during, versions, at, times } = fault;
  const facts = `${versions}\n${at}, in the ${source}${times > 1 ? `, ${times} times` : ""}: ${during}\n\n${detail}`;
  const fence = "`".repeat(Math.max(2, ...(facts.match(/`+/g) ?? []).map((run) => run.length)) + 1);
  return {
    title: [...headline(fault)].slice(0, LONGEST_TITLE).join(""),
    body: `What I was doing:\n\n\n${fence}text\n${facts}\n${fence}\n`,
  };
}

/** The issue with as much of the stack as a link has room for. */
export function issueThatFits(fault: RepeatedFault, tracker: string): Issue {
  let issue = issueFor(fault);
  for (let kept = fault.detail.length; kept > 0 && issueLink(tracker, issue).length > LONGEST_LINK;) {
    kept = Math.floor(kept * 0.8);
    issue = issueFor(fault, `${fault.detail.slice(0, kept)}\n… cut to fit in a link`);
  }
  return issue;
}

/** `tracker` is a GitHub repository, its issues, or any page that takes `title` and `body`. */
export function issueLink(tracker: string, { title, body }: Issue): string {
  const url = new URL(tracker);
  const path = url.pathname.replace(/(\.git)?\/*$/, "");
  if (url.hostname === "github.com" && path.split("/").length === 3) url.pathname = `${path}/issues/new`;
  else url.pathname = url.pathname.replace(/\/issues(\/new(\/choose)?)?\/?$/, "/issues/new");
  url.searchParams.set("title", title);
  url.searchParams.set("body", body);
  url.hash = "";
  return url.href;
}
