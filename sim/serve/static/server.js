// Asking the server. A reply is lines of JSON: progress, and at last `done` or `problems`.

const GONE = "The workbench does not answer. Start sim serve again; your text is kept here.";

export async function ask(what, body = {}, { signal, progress, warnings } = {}) {
  let last = {}, status = 0;
  try {
    const headers = { "Content-Type": "application/json" };
    const reply = await fetch(what, { method: "POST", headers, body: JSON.stringify(body), signal });
    const reader = reply.body.pipeThrough(new TextDecoderStream()).getReader();
    status = reply.status;
    for (let rest = "", part; !(part = await reader.read()).done;) {
      const lines = (rest + part.value).split("\n");
      rest = lines.pop();
      for (const line of lines.filter(Boolean)) {
        last = JSON.parse(line);
        if ("progress" in last) progress?.(last.progress);
      }
    }
  } catch {
    // It was stopped, or the server is gone: both are told below.
  }
  signal?.throwIfAborted();
  if (!("done" in last)) throw last.problems ? { status, problems: last.problems } : { problems: [{ message: GONE }] };
  warnings?.push(...last.warnings);
  return last.done;
}

// Gives a new signal at each call, and stops whatever had the last one.
export function latest() {
  let control;
  return () => {
    control?.abort();
    control = new AbortController();
    return control.signal;
  };
}
