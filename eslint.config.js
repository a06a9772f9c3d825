import js from "@eslint/js";
import { defineConfig } from "eslint/config";
import globals from "globals";

export default defineConfig({
  files: ["poolbook/ui/static/*.js"],
  extends: [js.configs.recommended],
  languageOptions: { globals: globals.browser },
  rules: {
    curly: ["error", "multi-line"],
    eqeqeq: "error",
    "no-multi-assign": "error",
    "no-nested-ternary": "error",
    "no-return-assign": ["error", "always"],
    "no-sequences": ["error", { allowInParentheses: false }],
    "no-shadow": "error",
    "no-unused-expressions": "error",
    "no-var": "error",
    "one-var": ["error", "never"],
    "prefer-const": "error",
  },
});
