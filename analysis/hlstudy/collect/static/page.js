// The task as a page: messages go to the server, and are sent again until it has them.
import { mount } from "./task.js";

async function send(message, waiting) {
  for (let delay = 500; ; delay = Math.min(2 * delay, 8000)) {
    try {
      const response = await fetch(`api${location.search}`, {
        method: "POST",
        headers: { "Content-Type": "application/json" },
        body: JSON.stringify(message),
        signal: AbortSignal.timeout(30000),
      });
      if (response.status < 500 && response.status !== 429) return await response.json();
    } catch {
      // The connection dropped, or the server is restarting.
    }
    waiting();
    await new Promise((resolve) => setTimeout(resolve, delay));
  }
}

mount(document.getElementById("task"), send, { wholePage: true });
