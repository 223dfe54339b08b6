// What the C files export, and the JSON of their worlds. A bool or a pointer is a number.
interface Visitor {
  _visitor_problem(): number;
  _visitor_player(): number;
  _visitor_world(): number;
  _visitor_take_chat(): number;
  /** For _visitor_say and _online_join, which take a text. */
  ccall(name: 'visitor_say' | 'online_join', result: 'number', types: ['string'], values: [string]): number;
  UTF8ToString(address: number): string;
}

interface Match extends Visitor {
  _match_start(): number;
  _match_set_link(loss: number, latency: number, jitter: number, bytesPerTick: number): number;
  _match_switch(predicts: number, interpolates: number, isFrozen: number): void;
  _match_advance(seconds: number, ...held: Held): number;
  _match_server_world(): number;
  _match_tick(): number;
  _match_bytes_sent(): number;
  _match_picture_age(): number;
  _match_has_caught_up(): number;
}

interface Online extends Visitor {
  _online_advance(seconds: number, ...held: Held): number;
  _online_trouble(): number;
  _online_round_trip(): number;
}

type Held = [turn: number, boost: number, fire: number, laser: number];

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
  singletons: { match?: { red_score: number; blue_score: number; is_frozen: boolean } };
  entities: Entity[];
}

type Item = 'BOLTS' | 'LASER_CELLS';
type Action = 'left' | 'right' | 'boost' | 'fire' | 'laser';

declare function loadMatch(): Promise<Match>;
declare function loadOnline(): Promise<Online>;
