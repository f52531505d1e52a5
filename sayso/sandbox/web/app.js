// Polls for what the chosen person sees, draws what changed, and sends back what they do.

import { blocks, el, emoji, glossary, mrkdwn } from "./blocks.js";

const POLL_MS = 400;
const PAGE = 50;
const REACTIONS = ["white_check_mark", "+1", "x", "double_vertical_bar", "brain"];
const BADGES = { bot: "app", guest: "guest", outsider: "external" };

const $ = (selector) => document.querySelector(selector);
const place = () => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
const me = () => $("#person").value;
const drawn = new Map(); // by element, the data it was last drawn from
const read = new Map(); // by person and conversation, its size when last open
let screen;
let turn = 0;
let last = PAGE;

async function request(path, options) {
  const response = await fetch(path, options).catch(() => {
    throw new Error("The demo has stopped.");
  });
  const body = await response.json();
  if (!response.ok) throw new Error(body.error);
  return body;
}

function report(error) {
  $("#problem").textContent = error?.message ?? "";
}

/** Do something as the chosen person, and say whether it worked. */
async function act(action) {
  const body = JSON.stringify({ as: me(), channel: screen.channel.id, ...action });
  const error = await request("/act", { method: "POST", body }).then(() => null, (error) => error);
  report(error);
  await refresh();
  return !error;
}

async function refresh() {
  const mine = ++turn;
  try {
    const next = await request(`/screen?${new URLSearchParams({ ...place(), as: me(), last })}`);
    if (mine === turn) draw(next);
  } catch (error) {
    report(error);
  }
}

/** Rebuild an element only when its data changed, so that focus and typing survive a poll. */
function redraw(node, data, build) {
  const key = JSON.stringify([me(), data]);
  if (drawn.get(node) === key) return;
  drawn.set(node, key);
  node.replaceChildren(el("div", {}, build()));
}

/** Redraw a list of messages, following its end if the reader was there. A thread opens at its top. */
function redrawLog(node, subject, data, build) {
  const arrived = node.dataset.subject !== subject;
  const atEnd = node.scrollHeight - node.scrollTop - node.clientHeight < 60;
  node.dataset.subject = subject;
  redraw(node, [subject, data], build);
  if (arrived) node.scrollTop = node.id === "thread" ? 0 : node.scrollHeight;
  else if (atEnd && node.scrollHeight !== Number(node.dataset.height)) node.scrollTop = node.scrollHeight;
  node.dataset.height = node.scrollHeight;
}

function draw(next) {
  screen = next;
  const { channel, messages, more, thread, home, modal, users, names, emoji } = screen;
  Object.assign(glossary, { users, names, emoji });
  const atHome = "home" in place();
  $("#messages").hidden = $("#composer").hidden = atHome;
  $("#home").hidden = !atHome;
  $("aside").hidden = !thread;
  $("#title").textContent = atHome ? "Home" : title(channel);
  const commands = (screen.features.slash_commands ?? []).map(({ command }) => command);
  $("#composer textarea").placeholder = [`Message ${title(channel)}`, ...commands].join("  ·  ");
  const places = screen.channels.map((each) => describe(each, !atHome && each.id === channel.id));
  redraw($("#places"), [places, atHome], () => sidebar(places, atHome));
  redrawLog($("#messages"), me() + channel.id, [messages, more], () => [
    more && el("button.earlier", { onclick: showEarlier }, "Show earlier messages"),
    messages.map((each) => message(each, true)),
  ]);
  redrawLog($("#thread"), me() + thread?.[0].ts, thread, () => thread?.map((each) => message(each, false)));
  redraw($("#home"), home, () => home && viewBlocks(home));
  redraw($("#modal"), [modal?.id, modal?.hash], () => modal && form(modal));
  for (const input of $("#modal").querySelectorAll("[name]")) {
    input.parentElement.querySelector(".error").textContent = modal.errors[input.name] ?? "";
  }
  if (modal && !$("#modal").open) $("#modal").showModal();
  if (!modal) $("#modal").close();
}

const title = ({ kind, name }) => ({ channel: "# ", group: "🔒 " }[kind] ?? "") + name;

function showEarlier() {
  last += PAGE;
  refresh();
}

function describe(channel, current) {
  const key = me() + channel.id;
  if (current || !read.has(key)) read.set(key, channel.size);
  return { ...channel, current, unread: channel.size > read.get(key) };
}

function sidebar(places, atHome) {
  const entry = (each) =>
    el(each.unread ? "a.unread" : "a",
      { href: `#channel=${each.id}`, "aria-label": each.name, "aria-current": each.current && "page" },
      el("bdi", {}, title(each)),
      each.shared && el("span.badge", {}, "shared"));
  const isDirect = ({ kind }) => kind.endsWith("im");
  return [
    el("a", { href: "#home", "aria-current": atHome && "page" }, "Home"),
    el("h2", {}, "Channels"),
    places.filter((each) => !isDirect(each)).map(entry),
    el("h2", {}, "Direct messages"),
    places.filter(isDirect).map(entry),
  ];
}

function message(data, inChannel) {
  const { ts, ephemeral, reply_count: replies } = data;
  const author = screen.users[data.user] ?? { name: data.username ?? "Someone", role: data.bot_id && "bot" };
  const hue = author.name.codePointAt(0) % 6;
  const thread = `#channel=${screen.channel.id}&thread=${data.thread_ts ?? ts}`;
  const click = (control) => act({ do: "click", ts, ...control });
  return el(ephemeral ? "article.ephemeral" : "article", { "aria-label": `Message from ${author.name}` },
    el("div.avatar", { "data-hue": author.role === "bot" ? "app" : hue, "aria-hidden": true }, [...author.name][0]),
    el("div.body", {},
      el("div.byline", {},
        el("bdi", {}, author.name),
        BADGES[author.role] && el("span.badge", {}, BADGES[author.role]),
        el("time", {}, when(ts)),
        ephemeral && el("span", {}, "Only visible to you")),
      data.bot_id && data.blocks?.length ? blocks(data.blocks, click) : mrkdwn(data.text ?? ""),
      data.attachments?.map((item) => el("div.attachment", {}, el("b", {}, item.author_name), mrkdwn(item.text ?? item.fallback ?? ""))),
      data.files?.map((file) => el("div.attachment", {}, el("bdi", {}, `📎 ${file.name ?? "File"}`))),
      el("div.footer", {},
        data.reactions?.map((each) => reaction(ts, each)),
        inChannel && replies > 0 && el("a", { href: thread }, replies === 1 ? "1 reply" : `${replies} replies`))),
    !ephemeral && tools(ts, inChannel && thread));
}

function when(ts) {
  const moment = new Date(ts * 1000);
  const today = moment.toDateString() === new Date().toDateString();
  return moment.toLocaleString([], { timeStyle: "short", dateStyle: today ? undefined : "medium" });
}

function reaction(ts, { name, count, users = [] }) {
  const attributes = { "aria-label": `:${name}: ${count}`, "aria-pressed": String(users.includes(me())) };
  return el("button.reaction", { ...attributes, onclick: () => act({ do: "react", ts, name }) }, `${emoji(name)} ${count}`);
}

function tools(ts, thread) {
  const shortcuts = (screen.features.shortcuts ?? []).filter(({ type }) => type === "message");
  return el("div.tools", { role: "group", "aria-label": "Message actions" },
    REACTIONS.map((name) =>
      el("button", { "aria-label": `React with :${name}:`, title: `:${name}:`, onclick: () => act({ do: "react", ts, name }) }, emoji(name))),
    thread && el("button", { onclick: () => (location.hash = thread) }, "Reply in thread"),
    shortcuts.map(({ name, callback_id }) => el("button", { onclick: () => act({ do: "shortcut", ts, callback_id }) }, name)));
}

const viewBlocks = (view) => blocks(view.blocks, (control) => act({ do: "click", view: view.id, ...control }));

function form(view) {
  const answer = (input) => (input.multiple ? [...input.selectedOptions].map(({ value }) => value) : input.value);
  const onsubmit = (event) => {
    event.preventDefault();
    const inputs = [...event.target.querySelectorAll("[name]")];
    act({ do: "submit", answers: Object.fromEntries(inputs.map((input) => [input.name, answer(input)])) });
  };
  return el("form", { onsubmit },
    el("h2", { id: "modal-title" }, view.title.text),
    viewBlocks(view),
    el("div.actions", {},
      el("button", { type: "button", onclick: () => act({ do: "close" }) }, view.close?.text ?? "Cancel"),
      view.submit && el("button", { "data-style": "primary" }, view.submit.text)));
}

function composer(node, target) {
  const input = node.querySelector("textarea");
  node.addEventListener("submit", async (event) => {
    event.preventDefault();
    const text = input.value;
    input.value = "";
    if (!(await act({ do: "type", text, ...target() }))) input.value ||= text;
  });
  input.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    node.requestSubmit();
  });
}

async function arrive() {
  last = PAGE;
  report(null);
  await refresh();
  if ("home" in place()) await act({ do: "home" });
}

const people = await request("/people");
for (const { id, name, role } of people) {
  $("#person").append(el("option", { value: id, selected: id === place().as }, `${name} (${role})`));
}
$("#person").addEventListener("change", arrive);
addEventListener("hashchange", arrive);
$("#close-thread").addEventListener("click", () => (location.hash = `channel=${screen.channel.id}`));
$("#modal").addEventListener("cancel", (event) => {
  event.preventDefault();
  act({ do: "close" });
});
composer($("#composer"), () => ({}));
composer($("#reply"), () => ({ ts: screen.thread[0].ts }));
await arrive();
for (;;) {
  await new Promise((resume) => setTimeout(resume, POLL_MS));
  await refresh();
}
