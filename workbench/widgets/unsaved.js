// The front end of unsaved.py. Content travels in messages, which Jupyter does not save, never in the model's state.
function pane(el) {
  el.classList.add("widget-inline-hbox", "widget-html");
  const content = el.appendChild(document.createElement("div"));
  content.className = "widget-html-content";
  return ({ value }) => (content.innerHTML = value);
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
  // Otherwise the notebook takes Enter for itself.
  input.addEventListener("keydown", (event) => event.stopPropagation());
  input.addEventListener(kind === "keys" ? "input" : "change", () => {
    model.send({ typed: input.value });
    if (kind === "keys") input.value = "";
  });
  return (message) => (message.do === "focus" ? input.focus() : (input.value = message.value));
}

export default {
  render({ model, el }) {
    el.classList.add("jupyter-widgets");
    const kind = model.get("kind");
    model.on("msg:custom", kind === "pane" ? pane(el) : field(el, model, kind));
    model.send({});
  },
};
