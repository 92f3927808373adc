// A Colyseus room in which each client is sent only what its player can see.
import { Room } from "@colyseus/core";
import { schema, StateView } from "@colyseus/schema";
import { AlertKind, Engine } from "ninegrid";

const Thing = schema({ kind: "string", x: "float32", y: "float32" });
const World = schema({ things: { map: Thing, view: true } });

/** @typedef {import("@colyseus/core").Client} Client */

export class Camp extends Room {
  state = new World();
  engine = new Engine({ tickRate: 20 });
  map = this.engine.addMap({ size: [60, 20], viewRadius: 12, walls: [[8, 0, 9, 8]] });
  /** @type {Map<string, number>} The player of each session. */
  players = new Map();
  /** @type {Map<number, Client>} */
  clientOf = new Map();

  onCreate() {
    this.track(this.engine.spawnMonster(this.map, [40, 10], { radius: 6, chase: true }));
    this.onMessage("move", (client, to) => {
      try {
        // The engine holds the client to its speed, and out of the walls.
        this.engine.advance(this.players.get(client.sessionId) ?? 0, to);
      } catch (refusal) {
        client.send("refused", String(refusal));
      }
    });
    this.setSimulationInterval(() => this.tick(), 1000 / 20);
  }

  /** @param {number} id */
  track(id) {
    const { kind, place: [x, y] } = this.engine.get(id);
    const thing = new Thing({ kind, x, y });
    this.state.things.set(String(id), thing);
    return thing;
  }

  /** @param {Client} client */
  onJoin(client) {
    const player = this.engine.spawnPlayer(this.map, [5, 10], { speed: 20 });
    this.players.set(client.sessionId, player);
    this.clientOf.set(player, client);
    // A player is not in its own view.
    client.view = new StateView();
    client.view.add(this.track(player));
  }

  /** @param {Client} client */
  onLeave(client) {
    const player = this.players.get(client.sessionId) ?? 0;
    this.engine.despawn(player);
    this.state.things.delete(String(player));
    this.players.delete(client.sessionId);
    this.clientOf.delete(player);
  }

  onDispose() {
    this.engine.close();
  }

  tick() {
    const { alerts, deletes, creates } = this.engine.tick();
    for (const { id, place: [x, y] } of this.engine.moved()) {
      this.state.things.get(String(id))?.assign({ x, y });
    }
    this.changeViews(deletes, "remove");
    this.changeViews(creates, "add");
    for (let row = 0; row < alerts.count; row++) {
      if (alerts.kind[row] === AlertKind.Spotted) {
        this.clientOf.get(alerts.subject[row])?.send("spotted", alerts.observer[row]);
      }
    }
  }

  /**
   * @param {import("ninegrid").ClientTable} table
   * @param {"add" | "remove"} change
   */
  changeViews({ clients, viewer, start, subject }, change) {
    for (let client = 0; client < clients; client++) {
      const view = this.clientOf.get(viewer[client])?.view;
      for (let row = start[client]; row < start[client + 1]; row++) {
        // One that has left is already gone from the state, and so from every view.
        const thing = this.state.things.get(String(subject[row]));
        if (thing) view?.[change](thing);
      }
    }
  }
}
