// Checks the syntax, properties and values of style sheets, with CSSTree.
"use strict";

const fs = require("fs");
const { lexer, parse, walk } = require("css-tree");

for (const file of process.argv.slice(2)) {
    const complain = (error) => {
        console.error(`${file}: ${error.message}`);
        process.exitCode = 1;
    };

    walk(parse(fs.readFileSync(file, "utf8"), { onParseError: complain }), (node) => {
        const { error } = node.type === "Declaration" ? lexer.matchDeclaration(node) : {};

        if (error) complain(error);
    });
}
