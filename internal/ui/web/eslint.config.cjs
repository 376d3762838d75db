// .ci/run installs the linter outside the repository, and names that folder in NODE_PATH.
const { configs } = require("@eslint/js");

module.exports = [
  configs.recommended,
  {
    rules: {
      "no-undef": "off", // tsc knows the browser's names
      eqeqeq: "error",
      "no-var": "error",
      "prefer-const": "error",
      "no-eval": "error",
      "no-restricted-properties": ["error", ...["innerHTML", "outerHTML", "insertAdjacentHTML"].map((property) => ({ property, message: "Text stays text: build elements with h()." }))],
    },
  },
];
