// The order of sessions on the board and in the sidebar. A live session keeps its place however it
// works, so that none jumps from under the pointer.

import { isFinished } from "./status.js";

/** @import { Board, Workspace } from "./link/board.js" */
/** @import { Session } from "./status.js" */

/**
 * @typedef {object} Group
 * @property {string} key
 * @property {string} title
 * @property {{ session: Session, window?: number }[]} members `window` is its number in the workspace.
 * @property {Workspace} [workspace]
 */

/**
 * Each workspace, then the live sessions that are in none, then the finished ones.
 * @param {Board} board
 * @returns {Group[]}
 */
export function groupsOf(board) {
  const loose = new Map(board.sessions);
  const workspaces = [...board.workspaces.values()].map((workspace) => {
    const members = board.windowsOf(workspace.id).flatMap(({ panes, index }) =>
      panes.flatMap((pane) => {
        const session = loose.get(pane.session);
        loose.delete(pane.session);
        return session ? [{ session, window: index }] : [];
      }),
    );
    const title = workspace.set ? `${workspace.name} (${workspace.set})` : workspace.name;
    return { key: `workspace-${workspace.id}`, title, members, workspace };
  });
  const rest = [...loose.values()].sort((a, b) => a.id - b.id).map((session) => ({ session }));
  const finished = rest.filter(({ session }) => isFinished(session));
  finished.sort((a, b) => b.session.last_active_at.localeCompare(a.session.last_active_at));
  const live = rest.filter(({ session }) => !isFinished(session));
  return [
    ...workspaces.sort((a, b) => a.title.localeCompare(b.title)),
    { key: "live", title: workspaces.length ? "Other sessions" : "Live", members: live },
    { key: "finished", title: "Finished", members: finished },
  ];
}
