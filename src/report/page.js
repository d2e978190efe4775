// Zooming, dragging, and the link between a finding and its operator. The page reads well without it.
const READABLE_SCALE = 0.7;

function attach(section) {
  const canvas = section.querySelector(".canvas");
  if (!canvas || canvas.dataset.ready) return;
  canvas.dataset.ready = "yes";
  const svg = canvas.querySelector("svg");
  const { width, height } = svg.viewBox.baseVal;
  let scale = 1;

  function zoomTo(wanted) {
    const x = (canvas.scrollLeft + canvas.clientWidth / 2) / canvas.scrollWidth;
    const y = (canvas.scrollTop + canvas.clientHeight / 2) / canvas.scrollHeight;
    scale = Math.min(wanted, 2);
    svg.setAttribute("width", Math.floor(width * scale));
    svg.setAttribute("height", Math.floor(height * scale));
    canvas.scrollTo(x * canvas.scrollWidth - canvas.clientWidth / 2, y * canvas.scrollHeight - canvas.clientHeight / 2);
  }

  const fitted = () => Math.min(canvas.offsetWidth / width, canvas.offsetHeight / height, 1);

  function choose(id) {
    const node = svg.querySelector(`[data-node="${id}"]`);
    if (!node) return;
    for (const item of section.querySelectorAll("[data-node]")) item.classList.toggle("chosen", item.dataset.node === id);
    if (scale < READABLE_SCALE) zoomTo(READABLE_SCALE);
    const box = node.getBoundingClientRect();
    const frame = canvas.getBoundingClientRect();
    canvas.scrollBy(box.x + box.width / 2 - frame.x - frame.width / 2, box.y - frame.y - frame.height / 4);
  }

  section.addEventListener("click", ({ target }) => {
    const zoom = target.dataset.zoom;
    if (zoom) zoomTo(zoom === "fit" ? fitted() : zoom === "in" ? scale * 1.4 : scale / 1.4);
    const node = target.closest(".node");
    if (!node) return;
    choose(node.dataset.node);
    section.querySelector("aside .chosen")?.scrollIntoView({ block: "nearest" });
  });
  section.addEventListener("focusin", ({ target }) => choose(target.dataset.node));
  canvas.addEventListener("pointermove", (event) => {
    if (event.pointerType === "mouse" && event.buttons === 1) canvas.scrollBy(-event.movementX, -event.movementY);
  });

  zoomTo(Math.max(fitted(), READABLE_SCALE));
  choose((section.querySelector(".finding") ?? svg.querySelector(".node")).dataset.node);
}

for (const section of document.querySelectorAll("details")) {
  if (section.open) attach(section);
  section.addEventListener("toggle", () => section.open && attach(section));
}
