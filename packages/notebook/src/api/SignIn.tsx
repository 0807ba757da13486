import { type ReactNode, useState } from "react";
import { Button } from "../ui/Button.tsx";
import { Input } from "../ui/Field.tsx";
import { api } from "./client.ts";

/** Says why not, if the address does not sign this browser in. The page stays, with its unsaved edits. */
async function signIn(pasted: string): Promise<string | undefined> {
  const [, port, token] = /(?:127\.0\.0\.1|localhost):(\d+)\/\S*?[?&]token=(\w+)/.exec(pasted) ?? [];
  if (!token) return "Paste the whole address. It ends with ?token= and a long code.";
  if (port !== location.port) return void location.assign(`http://127.0.0.1:${port}/?token=${token}`);
  await fetch(`/?token=${token}`);
  const response: Pick<Response, "ok"> = await api.project.$get();
  return response.ok ? undefined : "That token is not this kernel's. Each start prints a new one.";
}

/** An installed window has no address bar to paste into. */
export function SignIn(): ReactNode {
  const [pasted, setPasted] = useState("");
  const [problem, setProblem] = useState<string>();
  return (
    <form
      className="sign-in"
      onSubmit={(event) => {
        event.preventDefault();
        signIn(pasted).then(setProblem, () => setProblem("The kernel cannot be reached."));
      }}
    >
      <Input
        aria-label="The address that lanebook printed"
        aria-invalid={Boolean(problem)}
        placeholder={`${location.origin}/?token=…`}
        value={pasted}
        onChange={({ target }) => setPasted(target.value)}
      />
      <Button type="submit">Sign in</Button>
      {problem && <span className="field-error">{problem}</span>}
    </form>
  );
}
