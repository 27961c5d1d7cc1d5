// node browse.js FILE STEP...: uses a flame graph in headless Chromium, with real mouse and key
// events, and prints what the `show` steps see. It fails on any exception or dialog in the page.
//
//   hover=NAME  click=NAME   a frame        press=ID   a control      type=TEXT   key=KEY
//   show=frames   show=ID    screenshot=PATH
"use strict";

const { spawn } = require("child_process");
const fs = require("fs");
const { pathToFileURL } = require("url");

const flags = [
    "--headless",
    "--remote-debugging-pipe",
    "--window-size=1220,900",
    "--user-data-dir=chromium",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-gpu",
    "--disable-quic",
    "--disable-sync",
    "--no-first-run",
    ...(process.getuid() === 0 ? ["--no-sandbox"] : []),
];
const browser = spawn(process.env.CHROMIUM || "chromium", flags, {
    stdio: ["ignore", "ignore", "ignore", "pipe", "pipe"],
});
const awaited = new Map(); // by the id of a request, or the name of an event
let [lastId, unread, sessionId] = [0, "", undefined];

function fail(reason) {
    console.error(reason);
    browser.kill();
    process.exit(1);
}

function receive(message) {
    if (message.error || /exceptionThrown|DialogOpening/.test(message.method))
        fail(JSON.stringify(message));
    if (awaited.has(message.id || message.method))
        awaited.get(message.id || message.method)(message.result);
}

browser.stdio[4].setEncoding("utf8").on("data", (text) => {
    const messages = (unread + text).split("\0");

    unread = messages.pop();
    messages.forEach((message) => receive(JSON.parse(message)));
});

const next = (key) => new Promise((resolve) => awaited.set(key, resolve));

function send(method, params = {}) {
    browser.stdio[3].write(`${JSON.stringify({ id: ++lastId, sessionId, method, params })}\0`);
    return next(lastId);
}

async function inPage(action, argument) {
    const expression = `(${action})(${JSON.stringify(argument)})`;
    const reply = await send("Runtime.evaluate", { expression, returnByValue: true });

    if (reply.exceptionDetails) fail(`${argument}: ${reply.result.description}`);
    return reply.result.value;
}

// These run in the page.

function centreOf({ id, name }) {
    const titles = Array.from(document.querySelectorAll("#frames title"));
    const element = id
        ? document.getElementById(id)
        : titles.find((title) => title.textContent.startsWith(`${name} (`)).nextSibling;
    const box = element.getBoundingClientRect();

    return { x: box.x + box.width / 2, y: box.y + box.height / 2 };
}

// Each as: left and width in percent, top in pixels, classes, and name.
function listFrames() {
    const groups = Array.from(document.querySelectorAll("#frames g"));
    const whole = document.getElementById("frames").getBBox();
    const percent = (length) => Math.round((100 * length) / whole.width);

    return groups.map((group) => {
        const box = group.querySelector("rect").getBBox();
        const classes = [group.querySelector("rect").classList[0], ...group.classList];
        const name = group.firstChild.textContent.replace(/ \([^(]*$/, "");
        const place = [percent(box.x - whole.x), percent(box.width), box.y];

        return [...place, classes.join("+"), name].join(" ");
    });
}

async function point(target, clicks) {
    const place = await inPage(centreOf, target);

    await send("Input.dispatchMouseEvent", { type: "mouseMoved", ...place });
    for (const type of clicks ? ["mousePressed", "mouseReleased"] : [])
        await send("Input.dispatchMouseEvent", { type, button: "left", clickCount: 1, ...place });
}

const steps = {
    hover: (name) => point({ name }, false),
    click: (name) => point({ name }, true),
    press: (id) => point({ id }, true),
    type: (text) => send("Input.insertText", { text }),
    key: (key) => send("Input.dispatchKeyEvent", { type: "keyDown", key }),
    async show(id) {
        const text = (id) => [document.getElementById(id).textContent];

        console.log((await inPage(id === "frames" ? listFrames : text, id)).join("\n"));
    },
    async screenshot(path) {
        fs.writeFileSync(path, (await send("Page.captureScreenshot")).data, "base64");
    },
};

async function main(file, ...words) {
    const { targetId } = await send("Target.createTarget", { url: "about:blank" });

    ({ sessionId } = await send("Target.attachToTarget", { targetId, flatten: true }));
    await send("Runtime.enable");
    await send("Page.enable");
    await Promise.all([
        next("Page.loadEventFired"),
        send("Page.navigate", { url: pathToFileURL(file).href }),
    ]);
    for (const word of words) {
        const [, step, argument] = word.match(/^(\w+)=(.*)$/s);

        await steps[step](argument);
    }
    sessionId = undefined;
    await send("Browser.close");
}

main(...process.argv.slice(2)).catch(fail);
