import { hostname } from "node:os";
import { defaultHome } from "@lanebook/kernel";
import { startWorker } from "@lanebook/kernel/remote";
import { type Ending, EXIT, isRefusal, refuse } from "../command.ts";
import { inert } from "../output/inert.ts";
import { print, printError } from "../output/streams.ts";
import { onStopSignal } from "../running/signals.ts";

interface WorkerFlags {
  label?: string[];
  name?: string;
  concurrency: number;
}

export async function worker({ label: labels, name = hostname(), concurrency }: WorkerFlags): Promise<Ending> {
  if (!labels)
    return refuse("usage", "a worker needs a label", "Add --label LABEL, with the label that runs-on names.");
  const say = (line: string): void => print(inert(line));
  const running = await startWorker({ labels, name, concurrency, home: defaultHome(), cwd: process.cwd(), say });
  if (isRefusal(running)) return running;

  const signals = onStopSignal((count) => {
    if (count > 1) return running.quit();
    printError("Finishing the cells in hand. Ctrl-C again interrupts them.");
    running.drain();
  });
  const { address, namespace, folder } = running;
  print(`Worker ${name} is ready for ${labels.join(", ")}, from Temporal at ${address} (${namespace}).`);
  print(`It runs up to ${concurrency} at once, in ${folder}.`);
  try {
    await running.done;
    return EXIT.succeeded;
  } catch (error) {
    printError(`The worker has stopped: ${(error as Error).message}`);
    return EXIT.failed;
  } finally {
    signals.close();
  }
}
