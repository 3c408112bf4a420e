import { forEachChild, type SyntaxNode } from "unbash"

/** The commands whose failure fails a node. */
export const deciding = (node: SyntaxNode): Array<SyntaxNode> => {
  switch (node.type) {
    case "Command":
      return [node]
    case "Statement":
      return node.background ? [] : deciding(node.command)
    case "Redirected":
      return deciding(node.command)
    case "AndOr":
      return node.commands.slice(node.operators.lastIndexOf("||") + 1).flatMap(deciding)
    case "Script":
    case "Pipeline":
    case "Subshell":
    case "BraceGroup":
    case "CompoundList": {
      let last: SyntaxNode | undefined
      forEachChild(node, (child) => void (last = child))
      return last ? deciding(last) : []
    }
    default:
      return []
  }
}
