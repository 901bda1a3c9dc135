// Drive one control from inside the page, and time the screen frames in which the picture changed.
// Sending each mouse move from outside would itself lower the frame rate.
async ({ root, target, input, tool, seconds }) => {
  const nextFrame = () => new Promise(requestAnimationFrame);
  const canvas = root.querySelector(".gdalib-canvas");
  let dirty = false;

  // Each tool's sign that a whole new picture is there. bqplot updates mark by mark, so watch its last.
  const signs = {
    gdalib: (change) => change.attributeName === "data-frames",
    interact: (change) => [...change.addedNodes].some((node) => node.matches?.("img") || node.querySelector?.("img")),
    plotly: (change) => change.target.closest?.(".scatterlayer"),
    bqplot: (change) => change.attributeName === "d" && change.target === [...root.querySelectorAll("path.line")].pop(),
    ipympl: () => false,
  };
  const observer = new MutationObserver((changes) => (dirty ||= changes.some(signs[tool])));
  observer.observe(root, { subtree: true, childList: true, attributes: true });
  const { drawImage } = CanvasRenderingContext2D.prototype;
  if (tool === "ipympl")
    CanvasRenderingContext2D.prototype.drawImage = function (...given) {
      dirty = true;
      drawImage.apply(this, given);
    };

  const box = (target.closest(".noUi-target") ?? target).getBoundingClientRect();
  const own = target.getBoundingClientRect();
  const [x0, y0] = [own.x + own.width / 2, own.y + own.height / 2];
  const fire = (Kind, type, clientX, clientY) =>
    target.dispatchEvent(new Kind(type, { clientX, clientY, buttons: 1, bubbles: true, pointerId: 1 }));
  const zigzag = (i, n) => Math.abs((i % (2 * n)) - n) / n;
  const steps = target.closest(".noUi-target")?.noUiSlider.options;
  const n = steps && Math.min(40, Math.round((steps.range.max - steps.range.min) / steps.step));
  const words = " call now to claim your free prize see you at home tonight";
  const inputs = {
    slider: {
      start: () => fire(PointerEvent, "pointerdown", x0, y0) && fire(MouseEvent, "mousedown", x0, y0),
      move: (i) => fire(MouseEvent, "mousemove", box.x + box.width * zigzag(i + (n >> 1), n), y0),
      end: () => fire(MouseEvent, "mouseup", x0, y0),
    },
    handle: {
      start: () => ((target.setPointerCapture = () => {}), fire(PointerEvent, "pointerdown", x0, y0)),
      move: (i) => fire(PointerEvent, "pointermove", x0 + 40 * Math.sin(i / 5), y0 + 30 * Math.sin(i / 4)),
      end: () => fire(PointerEvent, "pointerup", x0, y0),
    },
    typing: {
      move(i) {
        target.value += words[i % words.length];
        target.dispatchEvent(new Event("input", { bubbles: true }));
      },
    },
    preset: { move: (i) => ((all) => all[i % all.length].click())(target.parentNode.children) },
  }[input];

  const [painted, python] = [[], []];
  async function tick() {
    await nextFrame();
    const changed = dirty;
    dirty = false;
    if (changed) (painted.push(performance.now()), canvas && python.push(Number(canvas.dataset.ms)));
    return changed;
  }
  // Return the times from now to the first and to the last new picture.
  async function rest() {
    const [start, from] = [performance.now(), painted.length];
    const quiet = () => performance.now() - Math.max(start, painted.at(-1) ?? 0) > (canvas ? 0 : 700);
    do await tick();
    while (!quiet() || canvas?.getAttribute("aria-busy") === "true");
    await tick();
    return [(painted[from] ?? start) - start, Math.max(0, painted.at(-1) - start)];
  }

  inputs.start?.();
  let i = 1;
  const single = [];
  while (i <= 5) (inputs.move(i++), single.push(await rest()));
  const result = { first: single.map(([first]) => first), finished: single.map(([, last]) => last) };
  if (input !== "preset") {
    const [start, from] = [performance.now(), painted.length];
    while (performance.now() - start < 1000 * seconds) (inputs.move(i++), await tick());
    result.fps = (1000 * (painted.length - from)) / (performance.now() - start);
    inputs.end?.();
    result.lag = (await rest())[1];
  }
  observer.disconnect();
  CanvasRenderingContext2D.prototype.drawImage = drawImage;
  return { ...result, python };
}
