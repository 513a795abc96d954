// Zooming and panning a timeline, by mouse, touch and keyboard.

/** @typedef {import("report/viewport.js").Viewport} Viewport */

const PAN_WIDTHS = 0.25;

/** @type {Record<string, (viewport: Viewport) => void>} */
export const MOVES = {
  "Zoom in": (viewport) => viewport.zoom(2),
  "Zoom out": (viewport) => viewport.zoom(1 / 2),
  Earlier: (viewport) => viewport.pan(-PAN_WIDTHS),
  Later: (viewport) => viewport.pan(PAN_WIDTHS),
  Everything: (viewport) => viewport.zoom(Number.MIN_VALUE),
};

/** @type {Record<string, string | undefined>} */
const KEYS = {
  "+": "Zoom in",
  "=": "Zoom in",
  "-": "Zoom out",
  ArrowLeft: "Earlier",
  ArrowRight: "Later",
  0: "Everything",
  Home: "Everything",
};

/**
 * @param {HTMLElement} canvas
 * @param {Viewport} viewport
 * @param {(event: MouseEvent) => {scale: Timescale, fraction: number}} locate
 * @param {() => void} moved
 */
export function attachGestures(canvas, viewport, locate, moved) {
  canvas.addEventListener("keydown", (event) => {
    const move = KEYS[event.key];
    if (!move || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    MOVES[move](viewport);
    moved();
  });
  canvas.addEventListener(
    "wheel",
    (event) => {
      const { scale, fraction } = locate(event);
      const pixels = event.deltaMode ? 30 : 1;
      const sideways = Math.abs(event.deltaX) > Math.abs(event.deltaY);
      // The wheel alone scrolls the page. A pinch comes as a wheel with Ctrl.
      const zooms = event.ctrlKey || event.metaKey;
      if (!zooms && !(sideways && viewport.span_ns < viewport.whole_ns)) return;
      event.preventDefault();
      if (zooms) viewport.zoom(2 ** ((-event.deltaY * pixels) / 150), { scale, fraction });
      else viewport.pan((event.deltaX * pixels) / canvas.clientWidth, scale);
      moved();
    },
    { passive: false },
  );
  canvas.addEventListener("dblclick", (event) => {
    viewport.zoom(event.shiftKey ? 1 / 4 : 4, locate(event));
    moved();
  });

  /** @type {ReturnType<typeof locate> | undefined} */
  let held;
  canvas.addEventListener("pointerdown", (event) => {
    if (event.button) return;
    held = locate(event);
    canvas.setPointerCapture(event.pointerId);
  });
  canvas.addEventListener("pointermove", (event) => {
    if (!held || !canvas.hasPointerCapture(event.pointerId)) return;
    const { fraction } = locate(event);
    viewport.pan(held.fraction - fraction, held.scale);
    held.fraction = fraction;
    moved();
  });
}
