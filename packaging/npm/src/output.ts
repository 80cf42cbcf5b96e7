// Reads a command's output, which for a large root may be longer than a string can be (512 MiB).

const [quote, backslash, comma, colon, openList, closeList, openObject, closeObject] = Buffer.from('"\\,:[]{}');

/** A list or an object of more bytes than this is parsed member by member. */
const piece = 64 << 20;

/** `JSON.parse` for bytes. */
export function parseJson(bytes: Buffer): unknown {
  const start = bytes.findIndex((byte) => byte > 0x20);
  if (bytes.length <= piece || (bytes[start] !== openList && bytes[start] !== openObject)) {
    return JSON.parse(bytes.toString());
  }
  const values = members(bytes.subarray(start)).map(parseJson);
  if (bytes[start] === openList) return values;
  return Object.fromEntries(values.flatMap((key, i) => (i % 2 === 0 ? [[key, values[i + 1]]] : [])));
}

/** Cuts a list into its values, or an object into its keys and values in turn. */
function members(bytes: Buffer): Buffer[] {
  const found: Buffer[] = [];
  let depth = 0;
  let from = 1;
  let inString = false;
  for (let i = 0; i < bytes.length; i++) {
    const byte = bytes[i];
    if (inString) {
      if (byte === backslash) i++;
      inString = byte !== quote;
    } else if (byte === quote) {
      inString = true;
    } else if (byte === openList || byte === openObject) {
      depth++;
    } else if (depth === 1 && (byte === comma || byte === colon)) {
      found.push(bytes.subarray(from, i));
      from = i + 1;
    } else if (byte === closeList || byte === closeObject) {
      depth--;
      if (depth === 0) return [...found, bytes.subarray(from, i)];
    }
  }
  throw new SyntaxError("the JSON ends too early");
}

/** The lines that are not empty, without their ends. */
export function* lines(bytes: Buffer): Generator<string> {
  for (let from = 0; from < bytes.length; ) {
    const found = bytes.indexOf("\n", from);
    const end = found < 0 ? bytes.length : found;
    if (end > from) yield bytes.toString("utf8", from, end);
    from = end + 1;
  }
}
