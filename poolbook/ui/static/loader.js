// Links the ES modules of this directory in the browser, so that no bundler is needed.
// anywidget accepts one source string, in which a relative import cannot be resolved.
// ui/widgets/input_widget.py builds that string from this file and a call to `loadWidget`.

/** @import { createWidget } from "./main.js" */

/** @typedef {ReturnType<typeof createWidget>} WidgetHooks */

/** Matches a static import of a sibling module. The groups are the prefix and the file name. */
const RELATIVE_IMPORT = /^(import [^;]+ from )"\.\/(\w+\.js)";/gm;

/**
 * Import main.js from its source text, with each relative import rewritten to a blob URL.
 * A blob's URL exists only after its text is final, so the imports must not form a cycle.
 *
 * @param {Record<string, string>} sources The source text of every module, by file name.
 * @returns {Promise<typeof import("./main.js")>}
 */
async function importMainModule(sources) {
  /** @type {Map<string, string>} */
  const urls = new Map();

  /**
   * @param {string} fileName
   * @returns {string}
   */
  function getModuleUrl(fileName) {
    const cachedUrl = urls.get(fileName);
    if (cachedUrl) return cachedUrl;
    const source = sources[fileName];
    if (source === undefined) throw new Error(`module "${fileName}" is not in sources`);
    const linkedSource = source.replace(
      RELATIVE_IMPORT,
      (_statement, prefix, dependency) => `${prefix}"${getModuleUrl(dependency)}";`,
    );
    const url = URL.createObjectURL(new Blob([linkedSource], { type: "text/javascript" }));
    urls.set(fileName, url);
    return url;
  }

  try {
    // Requesting every module at once avoids one sequential fetch for each level of imports.
    await Promise.all(Object.keys(sources).map((fileName) => import(getModuleUrl(fileName))));
    return await import(getModuleUrl("main.js"));
  } finally {
    for (const url of urls.values()) URL.revokeObjectURL(url);
  }
}

/**
 * Start importing the modules, and return lifecycle hooks that forward to those of main.js.
 * `initialize` does not wait for the import, because anywidget permanently discards the messages
 * of a widget that takes more than 2 s to initialize, which a slow or busy page could.
 *
 * @param {Record<string, string>} sources The source text of every module, by file name.
 */
export function loadWidget(sources) {
  const hooksPromise = importMainModule(sources).then((main) => main.createWidget());
  return {
    /** @param {Parameters<WidgetHooks["initialize"]>[0]} context */
    initialize(context) {
      const cleanupPromise = hooksPromise.then((hooks) => hooks.initialize(context));
      return () => cleanupPromise.then((cleanUp) => cleanUp());
    },

    /** @param {Parameters<WidgetHooks["render"]>[0]} context */
    render(context) {
      return hooksPromise.then((hooks) => hooks.render(context));
    },
  };
}
