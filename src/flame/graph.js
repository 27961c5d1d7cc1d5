// Hover, zoom and search for a flame graph. The build puts this in every SVG, after the data that
// svg.c writes. Names reach the page only as text.
"use strict";

/**
 * @typedef {object} Data
 * @property {?string} unit null if the weights are nanoseconds
 * @property {boolean} isComparison
 * @property {Record<"margin" | "header" | "row" | "narrowest" | "characterWidth", number>} layout
 * @property {string[]} paints classes
 * @property {[string, string][]} frames name and module
 * @property {number[]} nodes depth first, each as the fields below; BEFORE only in a comparison
 */
const [DEPTH, FRAME, PAINT, WEIGHT, BEFORE] = [0, 1, 2, 3, 4];

const SVG = "http://www.w3.org/2000/svg";
const HTML = "http://www.w3.org/1999/xhtml";

/** @param {string} id */
const byId = (id) => /** @type {Element} */ (document.getElementById(id));

/** @type {Data} */
const data = JSON.parse(byId("data").textContent || "");
const layout = data.layout;
const stride = data.isComparison ? BEFORE + 1 : WEIGHT + 1;
const count = data.nodes.length / stride;

/** @type {(node: number, field: number) => number} */
const get = (node, field) => data.nodes[node * stride + field];

/** The parent of each node, and the first node after its descendants. */
const parents = new Int32Array(count).fill(-1);
const ends = new Int32Array(count).fill(count);

const view = {
    focus: 0,
    isIcicle: false,
    weight: WEIGHT, // the field that gives widths
    rows: 0,
    /** @type {boolean[]} by frame */
    matches: [],
};

/** @type {WeakMap<Element, number>} */
const nodeOfElement = new WeakMap();

function linkNodes() {
    for (let node = 1; node < count; node++) {
        let parent = node - 1;
        for (; get(parent, DEPTH) >= get(node, DEPTH); parent = parents[parent])
            ends[parent] = node;
        parents[node] = parent;
    }
}

// Words.

/** @param {number} weight */
function amount(weight) {
    if (data.unit) return `${weight.toLocaleString("en-US")} ${data.unit}`;

    const power = Math.min(Math.floor(Math.log10(Math.max(weight, 1)) / 3), 3);
    return `${Number((weight / 1000 ** power).toPrecision(3))} ${["ns", "us", "ms", "s"][power]}`;
}

/** @type {(weight: number, field: number) => string} */
const share = (weight, field) => `${((100 * weight) / (get(0, field) || 1)).toFixed(2)}%`;

/** @param {number} node */
function describe(node) {
    const [name, module] = data.frames[get(node, FRAME)];
    /** @param {number} field */
    const figures = (field) => `${amount(get(node, field))}, ${share(get(node, field), field)}`;
    const before = data.isComparison ? `; before: ${figures(BEFORE)}` : "";

    return `${name} (${figures(WEIGHT)}${before})${module && ` in ${module}`}`;
}

/** @type {(name: string, width: number) => string} */
function shorten(name, width) {
    const room = Math.floor((width - 4) / layout.characterWidth);
    if (room < 3) return "";

    const characters = Array.from(name);
    return characters.length <= room ? name : `${characters.slice(0, room - 1).join("")}…`;
}

// Drawing.

/**
 * @param {Node} parent
 * @param {string} namespace
 * @param {string} tag
 * @param {Record<string, string | number>} attributes
 */
function append(parent, namespace, tag, attributes, text = "") {
    const element = document.createElementNS(namespace, tag);

    for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, `${value}`);
    element.textContent = text;
    return parent.appendChild(element);
}

/** @typedef {{node: number, x: number, width: number}} Box */

/**
 * The focus and its callers fill the width.
 * @param {number} fullWidth
 */
function place(fullWidth) {
    /** @type {Box[]} */
    const boxes = [];
    const scale = fullWidth / get(view.focus, view.weight);
    /** @type {number[]} by depth */
    const nextX = [];

    for (let node = parents[view.focus]; node >= 0; node = parents[node])
        boxes.push({ node, x: layout.margin, width: fullWidth });
    nextX[get(view.focus, DEPTH)] = layout.margin;
    for (let node = view.focus; node < ends[view.focus]; ) {
        const depth = get(node, DEPTH);
        const width = get(node, view.weight) * scale;
        const isVisible = width >= layout.narrowest;

        if (isVisible) boxes.push({ node, x: nextX[depth], width });
        nextX[depth + 1] = nextX[depth];
        nextX[depth] += width;
        node = isVisible ? node + 1 : ends[node];
    }
    return boxes;
}

/** @param {number} node */
function topOf(node) {
    const depth = get(node, DEPTH);

    return layout.header + layout.row * (view.isIcicle ? depth : view.rows - 1 - depth);
}

/** @type {(parent: Node, box: Box) => void} */
function drawBox(parent, { node, x, width }) {
    const group = append(parent, SVG, "g", {});
    const label = shorten(data.frames[get(node, FRAME)][0], width);
    const y = topOf(node);
    const paint = data.paints[get(node, PAINT)];

    nodeOfElement.set(group, node);
    group.classList.toggle("caller", node < view.focus);
    group.classList.toggle("match", view.matches[get(node, FRAME)] === true);
    append(group, SVG, "title", {}, describe(node));
    append(group, SVG, "rect", { class: paint, x, y, width, height: layout.row - 1 });
    if (label) append(group, SVG, "text", { x: x + 3, y: y + 12 }, label);
}

function draw() {
    const page = document.documentElement;
    const fragment = document.createDocumentFragment();

    page.removeAttribute("viewBox");
    page.setAttribute("width", "100%");

    const boxes = place(page.getBoundingClientRect().width - 2 * layout.margin);
    // The graph only grows, so that frames stay where they are as far as possible.
    for (const { node } of boxes) view.rows = Math.max(view.rows, get(node, DEPTH) + 1);
    page.setAttribute("height", `${layout.header + view.rows * layout.row + layout.margin}`);
    for (const box of boxes) drawBox(fragment, box);
    byId("frames").replaceChildren(fragment);
    byId("reset").toggleAttribute("disabled", view.focus === 0);
}

function revealFocus() {
    const y = topOf(view.focus);

    if (y < scrollY + layout.header || y + layout.row > scrollY + innerHeight)
        scrollTo(0, view.isIcicle ? y - layout.header : y + 3 * layout.row - innerHeight);
}

// What the user can do.

/** @param {number} node */
function zoom(node) {
    view.focus = node;
    draw();
    revealFocus();
}

/** A stack counts once, however many of its frames match. */
function matchedWeight() {
    let weight = 0;

    for (let node = 1; node < count; ) {
        const matches = view.matches[get(node, FRAME)];

        if (matches) weight += get(node, view.weight);
        node = matches ? ends[node] : node + 1;
    }
    return weight;
}

const searchBox = () => /** @type {HTMLInputElement} */ (byId("search"));

/** Case matters only if the pattern has a capital. */
function search() {
    const pattern = searchBox().value;
    let verdict = "";

    view.matches = [];
    try {
        const expression = new RegExp(pattern, pattern === pattern.toLowerCase() ? "i" : "");
        if (pattern) {
            view.matches = data.frames.map(([name], frame) => frame > 0 && expression.test(name));
            verdict = `Matched: ${share(matchedWeight(), view.weight)}`;
        }
    } catch (error) {
        verdict = "Not a regular expression";
    }
    byId("matched").textContent = verdict;
    draw();
}

/** @type {(parent: Node, id: string, text: string, change: (isOn: boolean) => void) => void} */
function addToggle(parent, id, text, change) {
    const button = append(parent, HTML, "button", { id, "aria-pressed": "false" }, text);

    button.addEventListener("click", () => {
        const isOn = button.getAttribute("aria-pressed") === "false";

        button.setAttribute("aria-pressed", `${isOn}`);
        change(isOn);
    });
}

function addControls() {
    const area = append(byId("header"), SVG, "foreignObject", { y: 27, width: "99%", height: 28 });
    const bar = append(area, HTML, "div", { id: "controls" });
    const hint = "Search (regular expression)";

    append(bar, HTML, "span", { id: "matched", role: "status" });
    append(bar, HTML, "input", { id: "search", placeholder: hint, "aria-label": hint });
    append(bar, HTML, "button", { id: "reset" }, "Reset zoom");
    addToggle(bar, "icicle", "Icicle", (isOn) => {
        view.isIcicle = isOn;
        zoom(view.focus);
    });
    if (data.isComparison)
        addToggle(bar, "before", "Widths before", (isOn) => {
            view.weight = isOn ? BEFORE : WEIGHT;
            view.focus = 0;
            search();
        });
}

/** @param {Event} event */
function nodeAt({ target }) {
    return nodeOfElement.get(/** @type {Element} */ (target).parentElement || byId("frames"));
}

/** @param {KeyboardEvent} event */
function onKey(event) {
    const seeks = event.key === "f" && (event.ctrlKey || event.metaKey);

    if (event.key === "Escape") {
        searchBox().value = "";
        search();
        zoom(0);
    } else if (seeks || (event.key === "/" && event.target !== searchBox())) {
        event.preventDefault();
        searchBox().focus();
    }
}

function listen() {
    const details = byId("details");
    const summary = details.textContent;

    byId("frames").addEventListener("mouseover", (event) => {
        details.textContent = describe(nodeAt(event) || 0);
    });
    byId("frames").addEventListener("mouseleave", () => (details.textContent = summary));
    byId("frames").addEventListener("click", (event) => zoom(nodeAt(event) || 0));
    byId("reset").addEventListener("click", () => zoom(0));
    searchBox().addEventListener("input", search);
    addEventListener("keydown", onKey);
    addEventListener("resize", draw);
    addEventListener("scroll", () =>
        byId("header").setAttribute("transform", `translate(0 ${scrollY})`)
    );
}

linkNodes();
addControls();
listen();
zoom(0);
