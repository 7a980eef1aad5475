// The front end of actions.py. It listens on the document, since its frame is not yet in the page when it is drawn.

// A button that has been hidden or disabled would drop the focus out of the frame.
function keepFocusNear(button) {
  let near = button;
  while (near && (near.disabled || !near.getClientRects().length)) near = near.parentElement;
  if (!near || near === button) return;
  near.tabIndex = -1;
  near.focus({ preventScroll: true });
}

function moveFocus(part) {
  const target = part.querySelector("textarea") ?? Object.assign(part, { tabIndex: -1 });
  target.focus();
}

export default {
  render({ model, el }) {
    el.hidden = true;
    const frame = () => el.closest(".wb");
    const view = () => model.get("view");
    let viewAtPress = 0;
    let unanswered = 0;
    // ipywidgets holds back a list's second change until the kernel has taken the first, so a click could overtake it.
    const changed = new Set();
    let heldBack = false;
    let pressed = null;

    // The kernel answers in order, so the frame is busy until it has answered a message sent after the action.
    const awaitKernel = () => {
      unanswered += 1;
      frame()?.setAttribute("aria-busy", "true");
      setTimeout(() => model.send({}));
    };
    model.on("msg:custom", () => {
      unanswered = Math.max(0, unanswered - 1);
      if (unanswered) return;
      changed.clear();
      heldBack = false;
      if (pressed?.isConnected && [pressed, document.body].includes(document.activeElement)) keepFocusNear(pressed);
      pressed = null;
      frame()?.removeAttribute("aria-busy");
    });

    const keepFromJupyter = (event) => event.stopPropagation();
    const listeners = {
      pointerdown() {
        // Pressing the mouse leaves a field, and the kernel may change the view for that before the click ends.
        viewAtPress = view();
        // Otherwise a click on plain text gives the focus to the cell, where each letter is a shortcut.
        frame().tabIndex = -1;
      },
      keydown(event) {
        const { target, key } = event;
        frame().addEventListener("keydown", keepFromJupyter);
        const acts = target.closest("button, .wb-keys") || (key === "Enter" && !target.matches("textarea"));
        if (event.repeat && acts && key !== "Tab") event.preventDefault();
        else if (key === "Enter" && target.matches("input")) awaitKernel();
      },
      input({ target }) {
        if (!target.closest(".wb-keys")) return;
        model.send({ seen: view() });
        awaitKernel();
      },
      change({ target }) {
        if (target.matches("select") && changed.has(target)) heldBack = true;
        changed.add(target);
        awaitKernel();
      },
      click(event) {
        const control = event.target.closest(".widget-button, [data-act]");
        if (!control) return;
        // The second half of a double click would act on whatever the first one brought up.
        if (event.detail > 1 && !control.matches(".wb-step")) return event.stopPropagation();
        // Selecting text to copy it is no choice.
        if (!control.matches("button") && !getSelection().isCollapsed) return;
        const { act, item, focus } = control.dataset;
        const seen = event.detail ? viewAtPress : view();
        model.send({ seen: heldBack ? -1 : seen, ...(act && { act, item }) });
        awaitKernel();
        pressed = control;
        if (focus) moveFocus(frame().querySelector(`.wb-${focus}`));
        if (control.closest(".wb-to-keys")) frame().querySelector(".wb-keys input").focus();
      },
    };

    const listening = new AbortController();
    for (const [type, listener] of Object.entries(listeners)) {
      const own = (event) => frame()?.contains(event.target) && listener(event);
      document.addEventListener(type, own, { capture: true, signal: listening.signal });
    }
    return () => listening.abort();
  },
};
