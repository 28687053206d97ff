// A TCP proxy on loopback that breaks the link to a test's own server, in the ways that networks do.

import { once } from "node:events";
import { connect, createServer } from "node:net";

/** @import { AddressInfo, Socket } from "node:net" */

/** @typedef {{ ends: Socket[], held?: (() => unknown)[] }} Link `held` is what waits while it is silent. */

/** @param {URL} target */
export async function startProxy(target) {
  /** @type {Set<Link>} */
  const links = new Set();
  /** @type {{ request: RegExp, times: number } | undefined} */
  let resets;
  let isSilent = false;
  let delay = 0;
  let bytesToPage = 0;

  const server = createServer({ allowHalfOpen: true }, (page) => {
    const web = connect({ port: Number(target.port), host: target.hostname, allowHalfOpen: true });
    /** @type {Link} */
    const link = { ends: [page, web], held: isSilent ? [] : undefined };
    links.add(link);
    const pass = (/** @type {() => unknown} */ step) =>
      link.held ? link.held.push(step) : delay ? setTimeout(step, delay) : step();
    let losesAnswer = false;
    page.on("data", (data) => {
      losesAnswer ||= Boolean(resets?.request.test(String(data)) && resets.times-- > 0);
      pass(() => web.write(data));
    });
    web.on("data", (data) => {
      bytesToPage += data.length;
      if (losesAnswer) page.resetAndDestroy();
      else pass(() => page.write(data));
    });
    for (const [end, other] of [link.ends, link.ends.toReversed()]) {
      end.setNoDelay();
      for (const event of ["end", "error", "close"]) end.on(event, () => pass(() => other.end()));
    }
  });
  await once(server.listen(0, "127.0.0.1"), "listening");

  /** Silences the open connections and lets new ones through, as a change of network does. */
  const strand = () => {
    for (const link of links) link.held ??= [];
  };
  return {
    origin: `http://127.0.0.1:${/** @type {AddressInfo} */ (server.address()).port}`,
    bytesToPage: () => bytesToPage,
    strand,
    /** Lets matching requests reach the server, and resets the connection in place of the answer. */
    resetAfter(/** @type {RegExp} */ request, times = 1) {
      resets = { request, times };
    },
    /** Holds back everything in both directions, with no reset. */
    silence() {
      isSilent = true;
      strand();
    },
    /** Delivers all that was held back, as TCP does when a link returns. */
    resume() {
      isSilent = false;
      for (const link of links) {
        for (const step of link.held ?? []) step();
        link.held = undefined;
      }
    },
    /** @param {number} milliseconds */
    delayBy(milliseconds) {
      delay = milliseconds;
    },
    close() {
      server.close();
      for (const end of [...links].flatMap(({ ends }) => ends)) end.destroy();
    },
  };
}
