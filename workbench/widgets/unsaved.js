// The front end of unsaved.py. Content travels in messages, which Jupyter does not save, never in the model's state.
function pane(el, model) {
  el.classList.add("widget-inline-hbox", "widget-html");
  const content = el.appendChild(document.createElement("div"));
  content.className = "widget-html-content";
  let drawn = "";
  model.on("msg:custom", ({ value }) => {
    if (value === drawn) return;
    const frame = el.closest(".wb");
    const focused = document.activeElement;
    const hadFocus = content.contains(focused);
    content.innerHTML = drawn = value;
    if (!frame) return;
    // The focus follows a question, unless the person is typing. It never falls out of the frame, to Jupyter.
    const question = content.querySelector(".wb-asks");
    const same = (one) => one.dataset.act === focused.dataset.act && one.dataset.item === focused.dataset.item;
    if (question && frame.contains(focused) && !focused.matches("input, textarea")) question.focus();
    else if (hadFocus) {
      content.tabIndex = -1;
      ([...content.querySelectorAll("[data-act]")].find(same) ?? content).focus({ preventScroll: true });
    }
    if (frame.contains(focused)) content.querySelector("[role=alert]")?.scrollIntoView({ block: "nearest" });
  });
}

function field(el, model, kind) {
  el.classList.add("widget-inline-hbox", kind === "lines" ? "widget-textarea" : "widget-text");
  const label = el.appendChild(document.createElement("label"));
  const input = el.appendChild(document.createElement(kind === "lines" ? "textarea" : "input"));
  label.className = "widget-label";
  label.textContent = model.get("description");
  label.htmlFor = input.id = `wb-${Math.random()}`;
  input.className = "widget-input";
  input.placeholder = model.get("placeholder");
  model.on("change:placeholder", () => (input.placeholder = model.get("placeholder")));
  input.autocomplete = "off";
  if (kind !== "lines") input.type = "text";

  // A slow kernel must not wipe what has been typed since.
  let typing = false;
  const send = () => {
    model.send({ typed: input.value });
    typing = false;
  };
  model.on("msg:custom", ({ value }) => typing || (input.value = value));
  input.onblur = () => (typing && kind !== "request" ? send() : (typing = false));
  input.oninput = () => {
    typing = true;
    if (kind !== "keys") return;
    // Pasted text is not a series of keys.
    if (input.value.length === 1) send();
    input.value = "";
  };
  input.onkeydown = (event) => {
    if (event.key !== "Enter" || event.isComposing || event.repeat || kind === "lines") return;
    send();
    // This is done here, since a slow kernel would move the focus in the middle of whatever was typed next.
    if (input.closest(".wb-to-keys")) input.closest(".wb").querySelector(".wb-keys input").focus();
  };
}

export default {
  render({ model, el }) {
    const kind = model.get("kind");
    el.classList.add("jupyter-widgets");
    (kind === "pane" ? pane : field)(el, model, kind);
    model.send({});
  },
};
