// The front end of unsaved.py. Content travels in messages, which Jupyter does not save, never in the model's state.
function pane(el, model) {
  el.classList.add("widget-inline-hbox", "widget-html");
  const content = el.appendChild(document.createElement("div"));
  content.className = "widget-html-content";
  model.on("msg:custom", ({ value }) => (content.innerHTML = value));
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
    send();
    input.value = "";
  };
  input.onkeydown = (event) => {
    // Otherwise the notebook takes Enter for itself.
    event.stopPropagation();
    if (event.key !== "Enter" || event.isComposing || kind === "lines") return;
    send();
    toKeys(input);
  };
}

// This is done here, since a slow kernel would move the focus in the middle of whatever was typed next.
function toKeys(control) {
  if (control.closest(".wb-to-keys")) control.closest(".wb").querySelector(".wb-keys input").focus();
}

function clicks(el) {
  el.hidden = true;
  const listen = (event) => {
    const button = event.target.closest?.(".widget-button");
    if (!button || button.closest(".wb") !== el.closest(".wb")) return;
    // The second half of a double click would grade the next unit unseen.
    if (event.detail > 1 && !button.matches(".wb-step")) event.stopPropagation();
    toKeys(button);
  };
  document.addEventListener("click", listen, true);
  return () => document.removeEventListener("click", listen, true);
}

export default {
  render({ model, el }) {
    const kind = model.get("kind");
    if (kind === "clicks") return clicks(el);
    el.classList.add("jupyter-widgets");
    (kind === "pane" ? pane : field)(el, model, kind);
    model.send({});
  },
};
