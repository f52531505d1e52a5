// Polls for what the chosen person sees, draws what changed, and sends back what they do.

import { blocks, el, emoji, glossary, mrkdwn } from "./blocks.js";
import { keepingFocus, moveInToolbar } from "./focus.js";

const POLL_MS = 400;
const PAGE = 50;
const ANSWERS = { white_check_mark: "Yes", "+1": "Yes", x: "No", double_vertical_bar: "Not now" };
const SAVES = { brain: "Save" };
const BADGES = { bot: "app", guest: "guest", outsider: "external" };

const $ = (selector) => document.querySelector(selector);
const place = () => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
const me = () => $("#person").value;
const drawn = new Map(); // by element, the data it was last drawn from
const read = new Map(); // by person and conversation, its size when last open
const drafts = new Map(); // by person, conversation and thread, what was typed and not sent
let awaited; // after the visitor acts, where they did and the newest message from the app then
let screen;
let turn = 0;
let drawnTurn = 0;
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
  awaited = { subject: me() + screen.channel.id, after: screen.latest?.ts };
  const body = JSON.stringify({ as: me(), channel: screen.channel.id, ...action });
  const error = await request("/act", { method: "POST", body }).then(() => null, (error) => error);
  report(error);
  await refresh();
  return !error;
}

async function refresh() {
  const [mine, asked] = [++turn, address(place())];
  try {
    const next = await request(`/screen?${new URLSearchParams({ ...place(), as: me(), last })}`);
    if (mine < drawnTurn || asked !== address(place())) return; // a later request overtook this one
    drawnTurn = mine;
    draw(next);
  } catch (error) {
    report(error);
  }
}

/** Rebuild an element only when its data changed, so that focus and typing survive a poll. */
function redraw(node, data, build) {
  const key = JSON.stringify([me(), data]);
  if (drawn.get(node) === key) return;
  drawn.set(node, key);
  keepingFocus(node, () => node.replaceChildren(el("div", {}, build())));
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
  switchDraft($("#composer textarea"), me() + channel.id);
  switchDraft($("#reply textarea"), me() + channel.id + thread?.[0].ts);
  revealReply();
}

/** Bring the app's answer to the visitor's last act into view, opening its thread if need be. */
function revealReply() {
  const { channel, latest } = screen;
  if (awaited?.subject !== me() + channel.id || !latest || latest.ts === awaited.after) return;
  const list = latest.thread_ts ? $("#thread") : $("#messages");
  const reply = list.querySelector(`article[data-ts="${latest.ts}"]`);
  if (!reply?.checkVisibility()) return go({ channel: channel.id, ...(latest.thread_ts && { thread: latest.thread_ts }) });
  awaited.after = latest.ts;
  reply.scrollIntoView({ block: reply.offsetHeight > list.clientHeight ? "start" : "nearest" });
}

/** A draft stays where it was typed, so that words meant for one channel cannot be sent in another. */
function switchDraft(input, subject) {
  if (input.dataset.subject === subject) return;
  if (input.dataset.subject) {
    drafts.set(input.dataset.subject, input.value);
    input.value = drafts.get(subject) ?? "";
  }
  input.dataset.subject = subject;
}

const address = (where) => `#${new URLSearchParams({ ...where, as: me() })}`;

function go(where) {
  location.hash = address(where);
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
  return el(ephemeral ? "article.ephemeral" : "article", { "aria-label": `Message from ${author.name}`, "data-ts": ts, tabindex: -1 },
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
        inChannel && replies > 0 && el("a", { href: thread }, replies === 1 ? "1 reply" : `${replies} replies`),
        !ephemeral && tools(ts, author.role === "bot", inChannel && thread))));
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

/** The reactions and shortcuts that mean something on a message from the app, or from a person. */
function tools(ts, fromApp, thread) {
  const shortcuts = (screen.features.shortcuts ?? []).filter(({ type }) => type === "message" && !fromApp);
  const reactions = Object.entries(fromApp ? ANSWERS : SAVES);
  return toolbar(el("div.tools", { role: "toolbar", "aria-label": "Message actions" }), [
    ...reactions.map(([name, meaning]) =>
      el("button", { "aria-label": `React with :${name}:`, onclick: () => act({ do: "react", ts, name }) }, `${emoji(name)} ${meaning}`)),
    ...shortcuts.map(({ name, callback_id }) => el("button", { onclick: () => act({ do: "shortcut", ts, callback_id }) }, name)),
    ...(thread ? [el("button", { "aria-label": "Reply in thread", onclick: () => (location.hash = thread) }, "Reply")] : []),
  ]);
}

function toolbar(node, buttons) {
  for (const button of buttons.slice(1)) button.tabIndex = -1;
  node.addEventListener("keydown", moveInToolbar);
  node.append(...buttons);
  return node;
}

/** Go where a suggestion happens, and type its words. One without words opens the newest thread there. */
async function follow({ channel, text }) {
  history.pushState(null, "", address({ channel }));
  await arrive();
  if (screen.channel.id !== channel) return report(new Error("This person is not in that channel. Choose a member."));
  if (matchMedia("(max-width: 600px)").matches) $("#guide").open = false;
  if (text) return act({ do: "type", text });
  const opening = screen.messages.findLast((each) => each.reply_count);
  if (opening) go({ channel, thread: opening.ts });
}

const viewBlocks = (view) => blocks(view.blocks, (control) => act({ do: "click", view: view.id, ...control }));

function form(view) {
  const answer = (input) =>
    input.matches("fieldset") ? [...input.querySelectorAll(":checked")].map(({ value }) => value) : input.value;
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
  if ($(`#person option[value="${CSS.escape(place().as ?? "")}"]`)) $("#person").value = place().as;
  history.replaceState(null, "", address(place())); // so that a reload keeps the person
  await refresh();
  if ("home" in place()) await act({ do: "home" });
}

const { people, suggestions } = await request("/welcome");
glossary.people = people;
for (const { id, name, role } of people) {
  $("#person").append(el("option", { value: id }, `${name} (${role})`));
}
toolbar($("#suggestions"), suggestions.map((each) => el("button", { title: each.text, onclick: () => follow(each) }, each.label)));
$("#skip").addEventListener("click", () => $($("aside").hidden ? "#composer textarea" : "#reply textarea").focus());
$("#person").addEventListener("change", () => go(place()));
addEventListener("hashchange", async () => {
  const threadWasOpen = !$("aside").hidden;
  await arrive();
  const focused = document.activeElement;
  if (threadWasOpen === !$("aside").hidden || (focused.matches("textarea") && focused.checkVisibility())) return;
  $(threadWasOpen ? "#messages" : "#thread").focus({ preventScroll: true });
});
$("#close-thread").addEventListener("click", () => go({ channel: screen.channel.id }));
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
