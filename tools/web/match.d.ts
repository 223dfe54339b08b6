// What match.c exports, and the JSON of its worlds. A bool or a pointer is a number.
interface Match {
  _match_start(): number;
  _match_set_link(loss: number, latency: number, jitter: number, bytesPerTick: number): number;
  _match_switch(predicts: number, interpolates: number, isFrozen: number): void;
  _match_advance(seconds: number, turn: number, boost: number, fire: number, laser: number): number;
  _match_problem(): number;
  _match_world(ofServer: number): number;
  _match_take_chat(): number;
  _match_player(): number;
  _match_tick(): number;
  _match_bytes_sent(): number;
  _match_picture_age(): number;
  _match_has_caught_up(): number;
  /** For _match_say, which takes a text. */
  ccall(name: 'match_say', result: 'boolean', types: ['string'], values: [string]): boolean;
  UTF8ToString(address: number): string;
}

interface Place {
  x: number;
  y: number;
  heading: number;
}

interface Entity {
  id: string;
  owner: number;
  components: {
    body: Place;
    ship?: { name: string; beam_ticks: number };
    hull?: { health: number };
    cargo?: { key: Item; value: number }[];
    bolt?: { fuel: number };
    crate?: { holds: Item };
  };
}

interface World {
  singletons: { match: { red_score: number; blue_score: number; is_frozen: boolean } };
  entities: Entity[];
}

type Item = 'BOLTS' | 'LASER_CELLS';
type Action = 'left' | 'right' | 'boost' | 'fire' | 'laser';

declare function loadFirkin(): Promise<Match>;
