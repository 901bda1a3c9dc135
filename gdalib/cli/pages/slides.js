// Moves through the slides, and fits each to the screen.
window.gdalibDeck = (() => {
  const LARGEST_TEXT = 38, BESIDE_A_FIGURE = 28, SMALLEST_TEXT = 22; // In pixels of a 1366x768 screen.
  const $ = (id) => document.getElementById(id);
  const all = (selector, root = document) => [...root.querySelectorAll(selector)];
  const hasContent = (element) => element.querySelector(".prose, .highlight, .output");
  const slides = () => all(".slide").filter(hasContent);
  const fragments = (slide) =>
    all(".cell", slide).filter(hasContent).filter((cell, i) => i > 0 && cell.dataset.type === "fragment");

  const [, number = 1, revealed = 0] = location.hash.match(/^#(\d+)\.(\d+)$/) ?? [];
  let current = slides()[number - 1] ?? slides()[0] ?? all(".slide")[0];
  let step = Number(revealed);
  let failure = "";

  // Give the figures as much height as is left. Shrink the text only if they would get under half the slide.
  function fit() {
    const slide = current, full = slide.clientHeight;
    const fits = (height) => {
      slide.style.setProperty("--gdalib-figure-height", `${height}px`);
      return slide.scrollHeight <= full && slide.scrollWidth <= slide.clientWidth;
    };
    let low = full / 2, high = full;
    const largest = slide.querySelector("img, canvas") ? BESIDE_A_FIGURE : LARGEST_TEXT;
    for (let size = largest; size >= SMALLEST_TEXT; size--) {
      slide.style.setProperty("--scale", size);
      if (fits(low)) break;
    }
    if (!fits(low)) [low, high] = [full / 3, low];
    while (high - low > 2) {
      const middle = (low + high) / 2;
      if (fits(middle)) low = middle;
      else high = middle;
    }
    fits(Math.floor(low));
  }
  const resized = new ResizeObserver(() => requestAnimationFrame(fit));

  function show(slide, steps) {
    if (!slide) return;
    if (slide !== current) document.activeElement.blur();
    current.classList.remove("current");
    current = slide;
    current.classList.add("current");
    step = Math.min(steps, fragments(slide).length);
    const cells = all(".cell", slide), firstHidden = cells.indexOf(fragments(slide)[step]);
    cells.forEach((cell, i) => cell.classList.toggle("later", firstHidden >= 0 && i >= firstHidden));
    const position = slides().indexOf(slide) + 1;
    $("counter").textContent = `${position} / ${slides().length}`;
    history.replaceState(null, "", `${location.pathname}#${position}.${step}`); // And the token is off screen.
    resized.disconnect();
    resized.observe(slide);
    resized.observe(slide.firstElementChild);
    fit();
  }

  const neighbour = (offset) => slides()[slides().indexOf(current) + offset];
  const forward = () => (step < fragments(current).length ? show(current, step + 1) : show(neighbour(1), 0));
  const back = () => (step > 0 ? show(current, step - 1) : show(neighbour(-1), Infinity));
  const blank = () => document.body.classList.toggle("blank");
  const fullScreen = () =>
    document.fullscreenElement ? document.exitFullscreen() : document.documentElement.requestFullscreen();

  // A clicker's keys always reach the deck. The rest do so only if no control wants them.
  const CLICKER = { PageDown: forward, PageUp: back, F5: fullScreen };
  const KEYBOARD = {
    ArrowRight: forward, ArrowDown: forward, " ": forward, ArrowLeft: back, ArrowUp: back,
    Home: () => show(slides()[0], 0), End: () => show(slides().at(-1), Infinity),
    f: fullScreen, F: fullScreen, b: blank, B: blank, ".": blank,
  };
  const TAKES_KEYS = "input:not([type=checkbox]), textarea, select, [role=slider], [contenteditable=true]";

  function press(action, event) {
    if (!action || event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    event.stopPropagation();
    action();
  }
  addEventListener("keydown", (event) => press(CLICKER[event.key], event), { capture: true });
  addEventListener("keydown", (event) => {
    if (event.key === "Escape") return document.activeElement.blur();
    const presses = event.key === " " && event.target.closest("#deck :is(button, input, summary)");
    if (!event.defaultPrevented && !presses && !event.target.closest(TAKES_KEYS)) press(KEYBOARD[event.key], event);
  });
  $("forward").onclick = forward;
  $("back").onclick = back;
  $("full-screen").onclick = fullScreen;
  for (const link of all('#deck a[href*=".ipynb"]:not([href*="//"])')) link.removeAttribute("href");
  for (const image of all('.prose img:not([src*=":"])')) image.src = `files/${image.getAttribute("src")}`;

  addEventListener("DOMContentLoaded", () => {
    const cutShort = "The lesson stopped before its end, so the figures are stills. Reload to run it again.";
    $("status").textContent = $("jupyter-config-data") ? failure : cutShort;
  });
  window.voila_finish = window.display_cells = () => {}; // Voila calls these when its theme has loaded.
  show(current, step);

  return {
    // Put a cell's fresh outputs, from the template before the calling script, in place of its stored ones.
    refresh(index, errors) {
      const template = document.currentScript.previousElementSibling;
      $(`cell-${index}`)?.querySelector(".outputs").replaceChildren(document.importNode(template.content, true));
      template.remove();
      if (errors.length) failure ||= `Cell ${index + 1} failed with ${errors[0]}. Run the lesson in JupyterLab to see why.`;
      show(hasContent(current) ? current : slides()[0], step);
    },
  };
})();
