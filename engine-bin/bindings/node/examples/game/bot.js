// A client that plays by itself. It knows only what its frames tell it.
import { randomUUID } from "node:crypto";
import { FrameReader } from "ninegrid/client";
import { WebSocket } from "ws";

/** @param {string} address */
export function startBot(address) {
  const socket = new WebSocket(`${address}/${randomUUID()}`);
  const world = new FrameReader();
  socket.on("message", (bytes, isFrame) => isFrame && world.read(/** @type {Buffer} */ (bytes)));
  let heading = 0;

  setInterval(() => {
    if (!world.player) return;
    const [x, y] = world.player.toldPlace(world.tick);
    let goal = { distance: 6, heading: Math.random() < 0.1 ? Math.random() * 2 * Math.PI : heading, isFoe: false };
    for (const entity of world.entities.values()) {
      const [thereX, thereY] = entity.toldPlace(world.tick);
      const distance = Math.hypot(thereX - x, thereY - y);
      if (entity.kind !== "player" && distance < goal.distance) {
        goal = { distance, heading: Math.atan2(thereY - y, thereX - x), isFoe: entity.kind === "monster" };
      }
    }
    heading = goal.heading;
    const isInReach = goal.isFoe && goal.distance < 1.5;
    const stride = isInReach ? 0.001 : 0.2;
    socket.send(`step ${stride * Math.cos(heading)} ${stride * Math.sin(heading)}`);
    if (isInReach) socket.send(Math.random() < 0.1 ? "stun" : "swing");
  }, 200);
}
