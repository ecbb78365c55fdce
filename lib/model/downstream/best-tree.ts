/**
 * The best dependency tree with exactly one word under the root: Chu, Liu and Edmonds' algorithm in Tarjan's O(n²)
 * form. No arc from the root is taken while another exists, so all words contract into one node, which takes one.
 */

const ROOT = 0;

/** A word, or a contracted cycle. */
interface Node {
  /** For each head, the score of the best arc into this node, and the word that it reaches. */
  readonly scores: Float64Array;
  readonly dependents: Int32Array;
  head: number;
  parent?: Node;
  isEntered?: boolean;
}

function bestHead(node: Node, outermost: readonly Node[]): number {
  let best = ROOT;
  for (let head = 1; head < outermost.length; head++) {
    if (outermost[head] !== node && (best === ROOT || node.scores[head] > node.scores[best])) best = head;
  }
  return best;
}

/** An arc into the cycle scores what it gains over the arc that it would replace. */
function contract(cycle: readonly Node[]): Node {
  const size = cycle[0].scores.length;
  const merged: Node = { scores: new Float64Array(size), dependents: new Int32Array(size), head: ROOT };
  for (const member of cycle) {
    member.parent = merged;
    for (let head = 0; head < size; head++) {
      const gain = member.scores[head] - member.scores[member.head];
      if (member !== cycle[0] && gain <= merged.scores[head]) continue;
      merged.scores[head] = gain;
      merged.dependents[head] = member.dependents[head];
    }
  }
  return merged;
}

/** The head of each word. Words count from 1, and 0 is the root. */
export function bestTree(words: number, score: (dependent: number, head: number) => number): number[] {
  const size = words + 1;
  const nodes = Array.from({ length: size }, (_, word): Node => {
    const scores = Float64Array.from({ length: size }, (_, head) => (word === ROOT ? 0 : score(word, head)));
    return { scores, dependents: new Int32Array(size).fill(word), head: ROOT };
  });
  let outermost = [...nodes];
  const path = [nodes[1]];
  while (true) {
    const node = path[path.length - 1];
    node.head = bestHead(node, outermost);
    if (node.head === ROOT) break;
    const cycleStart = path.indexOf(outermost[node.head]);
    if (cycleStart < 0) {
      path.push(outermost[node.head]);
    } else {
      const merged = contract(path.splice(cycleStart));
      outermost = outermost.map((outer) => outer.parent ?? outer);
      nodes.push(merged);
      path.push(merged);
    }
  }

  // From the outside in, each arc breaks the cycles around the word that it reaches.
  const heads = new Array<number>(words);
  for (const node of nodes.slice(1).reverse()) {
    if (node.isEntered) continue;
    const dependent = node.dependents[node.head];
    heads[dependent - 1] = node.head;
    for (let inner = nodes[dependent]; inner !== node; inner = inner.parent as Node) inner.isEntered = true;
  }
  return heads;
}
