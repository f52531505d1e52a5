// Block Kit and mrkdwn as DOM. Text only ever becomes text nodes: nothing here parses HTML.

/** The people, channels and emoji that the current screen refers to. */
export const glossary = { users: {}, names: {}, emoji: {}, people: [] };

/** An element, from "tag.class.class", its attributes and `on…` listeners, and its children. */
export function el(selector, attributes = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  const node = document.createElement(tag);
  node.classList.add(...classes);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else if (value !== undefined && value !== false) node.setAttribute(name, value);
  }
  for (const child of children.flat(Infinity)) if (child) node.append(child);
  return node;
}

const lookup = (table, key) => (Object.hasOwn(table, key) ? table[key] : undefined);
const unescape = (text) => text.replace(/&(amp|lt|gt);/g, (_, n) => ({ amp: "&", lt: "<", gt: ">" })[n]);
const mention = (text) => el("bdi.mention", {}, text);
const user = (id) => mention(`@${lookup(glossary.users, id)?.name ?? id}`);
const channel = (id) => mention(`#${lookup(glossary.names, id) ?? "private channel"}`);
export const emoji = (name) => lookup(glossary.emoji, name.split("::")[0]) ?? `:${name}:`;
const withEmoji = (text) => text.replace(/:([\w+-]+(?:::skin-tone-\d)?):/g, (_, name) => emoji(name));

function link(url, label = url) {
  // A link to a message stays on this page, where the message is.
  const [, id, seconds, micros, thread] =
    url.match(/^https:\/\/(?:[\w-]+\.)?slack\.com\/archives\/(\w+)\/p(\d+)(\d{6})(?:\?thread_ts=([\d.]+))?/) ?? [];
  if (id) return el("a", { href: `#channel=${id}&thread=${thread ?? `${seconds}.${micros}`}` }, label);
  if (/^https:\/\/(www\.notion\.so|app\.notion\.com|app\.productive\.io)\//.test(url)) {
    const onclick = (event) => {
      event.preventDefault();
      document.querySelector("#elsewhere").showModal();
    };
    return el("a", { href: "#", onclick }, label);
  }
  if (!/^(https?:\/\/|mailto:)/.test(url)) return label;
  return el("a", { href: url, title: url, target: "_blank", rel: "noreferrer" }, label);
}

function token(inside) {
  const [, target, label] = unescape(inside).match(/^([^|]*)\|?(.*)$/s);
  if (target[0] === "@") return user(target.slice(1));
  if (target[0] === "#") return channel(target.slice(1));
  if (target.startsWith("!date^")) return label;
  if (target[0] === "!") return mention(label || `@${target.slice(1)}`);
  return link(target, withEmoji(label) || target);
}

const STYLES = { "*": "b", _: "i", "~": "s", "`": "code" };
const INLINE = /<([^<>\n]+)>|(?<![\p{L}\p{N}])([*_~`])((?:<[^<>\n]*>|(?!\2)[^<\n]){1,3000}?)\2(?![\p{L}\p{N}])/gu;

function inline(text) {
  const parts = [];
  let position = 0;
  for (const { 0: whole, 1: inside, 2: mark, 3: styled, index } of text.matchAll(INLINE)) {
    parts.push(withEmoji(unescape(text.slice(position, index))));
    parts.push(inside ? token(inside) : el(STYLES[mark], {}, mark === "`" ? unescape(styled) : inline(styled)));
    position = index + whole.length;
  }
  return [...parts, withEmoji(unescape(text.slice(position)))];
}

/** Each line finds its own direction, so Hebrew and English can share a message. */
export function mrkdwn(text) {
  return text.split(/```\n?([^]+?)```\n?/).map((part, index) => {
    if (index % 2) return el("pre", {}, unescape(part));
    return part && part.split("\n").map((line) => {
      const words = line.replace(/^(>|&gt;) ?/, "");
      return el(words === line ? "p" : "blockquote", { dir: "auto" }, inline(words));
    });
  });
}

const plain = (object) => (object.emoji === false ? unescape(object.text) : withEmoji(unescape(object.text)));
const text = (object) =>
  object.type === "mrkdwn" ? mrkdwn(object.text) : el("p", { dir: "auto" }, plain(object));

const RICH_STYLES = { bold: "b", italic: "i", strike: "s", code: "code" };
const RICH = {
  rich_text_section: (node) => el("p", { dir: "auto" }, node.elements.map(rich)),
  rich_text_quote: (node) => el("blockquote", { dir: "auto" }, node.elements.map(rich)),
  rich_text_preformatted: (node) => el("pre", {}, node.elements.map(rich)),
  rich_text_list: (node) =>
    el(node.style === "ordered" ? "ol" : "ul", {}, node.elements.map((item) => el("li", {}, rich(item)))),
  user: (node) => user(node.user_id),
  channel: (node) => channel(node.channel_id),
  broadcast: (node) => mention(`@${node.range}`),
  emoji: (node) => emoji(node.name),
  link: (node) => link(node.url, node.text),
};

function rich(node) {
  const content = lookup(RICH, node.type)?.(node) ?? node.text ?? node.fallback;
  const styles = Object.keys(RICH_STYLES).filter((style) => node.style?.[style] === true);
  return styles.reduce((inner, style) => el(RICH_STYLES[style], {}, inner), content);
}

function options(element) {
  const chosen = (element.initial_options ?? [element.initial_option]).map((option) => option?.value);
  const all = element.options ?? element.option_groups.flatMap((group) => group.options);
  return all.map(({ value, text }) => el("option", { value, selected: chosen.includes(value) }, plain(text)));
}

function control(block, element, click) {
  const use = (value) => {
    if (element.confirm && !confirm(plain(element.confirm.text))) return;
    click({ block_id: block.block_id, action_id: element.action_id, value });
  };
  if (element.type === "button") {
    const onclick = () => use(element.value);
    const attributes = { type: "button", "data-style": element.style, "aria-label": element.accessibility_label };
    const button = el("button", { ...attributes, onclick }, plain(element.text));
    return element.url ? link(element.url, button) : button;
  }
  if (element.type === "feedback_buttons") {
    const thumb = ({ text, value }, picture) =>
      el("button", { type: "button", "aria-label": plain(text), onclick: () => use(value) }, picture);
    return [thumb(element.positive_button, "👍"), thumb(element.negative_button, "👎")];
  }
  if (!element.options) return null;
  const label = element.placeholder ? plain(element.placeholder) : "More";
  const onchange = (event) => use(event.target.value);
  return el("select", { "aria-label": label, onchange }, el("option", { hidden: "" }, label), options(element));
}

const takesSeveral = (element) => ["checkboxes", "multi_static_select"].includes(element.type);

function field({ block_id: name, element, optional, label }) {
  const shared = { name, required: !optional, "aria-label": plain(label), dir: "auto" };
  if (takesSeveral(element)) {
    const box = ({ value, text, defaultSelected: checked }) =>
      el("label", {}, el("input", { type: "checkbox", value, checked }), text);
    return el("fieldset", { name, "aria-label": plain(label) }, options(element).map(box));
  }
  if (element.options || element.option_groups) {
    return el("select", shared, el("option", { value: "" }), options(element));
  }
  if (element.type === "users_select") {
    const people = glossary.people.map(({ id, name }) => el("option", { value: id }, name));
    return el("select", shared, el("option", { value: "" }), people);
  }
  if (element.type === "datepicker") return el("input", { ...shared, type: "date", value: element.initial_date });
  const typed = { ...shared, maxlength: element.max_length, placeholder: element.placeholder?.text };
  return element.multiline
    ? el("textarea", { ...typed, rows: 4 }, element.initial_value)
    : el("input", { ...typed, value: element.initial_value });
}

const BLOCKS = {
  header: (block) => el("h3", { dir: "auto" }, plain(block.text)),
  divider: () => el("hr"),
  markdown: (block) => el("div", {}, mrkdwn(block.text)),
  rich_text: (block) => el("div", {}, block.elements.map(rich)),
  context: (block) => el("div.context", {}, block.elements.map((item) => item.text && el("div", {}, text(item)))),
  actions: (block, click) => el("div.actions", {}, block.elements.map((item) => control(block, item, click))),
  context_actions: (block, click) => BLOCKS.actions(block, click),
  section: (block, click) =>
    el("div.section", {},
      el("div", {},
        block.text && text(block.text),
        block.fields && el("div.fields", {}, block.fields.map((item) => el("div", {}, text(item))))),
      block.accessory && control(block, block.accessory, click)),
  input: (block) =>
    el(takesSeveral(block.element) ? "div.field" : "label.field", {},
      el("b", {}, plain(block.label)),
      field(block),
      block.hint && el("small", {}, plain(block.hint)),
      el("small.error", { role: "alert" })),
};

/** A list of blocks. `click` is told which control was used. Images are named, never fetched. */
export function blocks(list, click) {
  const draw = (block) => lookup(BLOCKS, block.type)?.(block, click) ?? el("p.context", {}, block.alt_text);
  return el("div.blocks", {}, list.map(draw));
}
