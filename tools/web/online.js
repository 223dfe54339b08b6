// Runs online.c for the page that the example's server serves.
/* global loadOnline, element, show, watchControls, LONGEST_FRAME, duration, scoreOf, must, textAt,
   heldOf, showVisitor, watchChat */

/** The tab keeps its token, which proves to a restarted server whose ship it is. */
const ticketOfTab = () => {
  const token = sessionStorage.token ??= crypto.randomUUID();
  sessionStorage.pilot ??= `pilot ${Math.floor(Math.random() * 1e6)}`;
  const name = new URLSearchParams(location.search).get('name') ?? sessionStorage.pilot;
  return `${name}\n${token}`;
};

const playOnline = async () => {
  const online = await loadOnline(), takeActions = watchControls();
  must(online, online.ccall('online_join', 'number', ['string'], [ticketOfTab()]));
  watchChat(online);
  element('demo', HTMLElement).hidden = false;
  for (let before = performance.now(); ;) {
    // A hidden tab gets no frames, but must still answer the server.
    await new Promise((resolve) => {
      const timer = setTimeout(resolve, 1000 * LONGEST_FRAME);
      requestAnimationFrame(() => resolve(clearTimeout(timer)));
    });
    const now = performance.now();
    must(online, online._online_advance((now - before) / 1000, ...heldOf(takeActions())));
    before = now;
    show('score', scoreOf(showVisitor(online), online._visitor_player()));
    show('status', textAt(online, online._online_trouble()) || `You are player ${online._visitor_player()}`);
    show('round-trip', `Round trip: ${duration(online._online_round_trip())}`);
  }
};

playOnline().catch((error) => show('problem', `The game cannot run: ${error.message ?? error}`));
