// What match.c exports, and the JSON of its worlds.
interface Match {
  _match_start(): number;
  _match_set_link(loss: number, latency: number, bytesPerTick: number): number;
  _match_tick(stepsTheGame: number): number;
  _match_problem(): number;
  _match_world(client: number): number;
  _match_bytes_sent(client: number): number;
  _match_ticks_behind(client: number): number;
  UTF8ToString(address: number): string;
}

interface Entity {
  id: string;
  owner: number;
  components: {
    position?: { x: number; y: number };
    ship?: { score: number; health: number };
    missile?: { shooter: string };
    cargo?: { key: number; value: number }[];
  };
}

declare function loadFirkin(): Promise<Match>;
