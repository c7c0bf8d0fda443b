// What every page does with a script: theme, printing, copy buttons and menus.

(() => {
  const THEMES = ["auto", "light", "dark"];
  const { body } = document;

  /** @param {string} selector */
  const selectAll = (selector) =>
    /** @type {HTMLElement[]} */ ([...document.querySelectorAll(selector)]);

  function setUpThemeButton() {
    const [button] = selectAll(".theme-button");
    const showTheme = () => {
      button.textContent = `Theme: ${body.dataset.theme}`;
    };
    button.onclick = () => {
      const index = THEMES.indexOf(body.dataset.theme ?? "auto");
      body.dataset.theme = THEMES[(index + 1) % THEMES.length];
      showTheme();
      try {
        localStorage.theme = body.dataset.theme;
      } catch {
        // With storage blocked, the choice lasts for this page.
      }
    };
    showTheme();
  }

  function setUpPrinting() {
    for (const button of selectAll("[data-print]")) {
      button.onclick = async () => {
        body.classList.toggle("print-solutions", button.dataset.print === "solutions");
        for (const image of document.images) image.loading = "eager";
        await Promise.allSettled([...document.images].map((image) => image.decode()));
        print();
      };
    }
    addEventListener("afterprint", () => body.classList.remove("print-solutions"));
  }

  /** A button is added when a block is first pointed at or focused, not at load. */
  function setUpCopyButtons() {
    /** @param {Event} event */
    function addCopyButton({ target }) {
      const block = /** @type {Element} */ (target).closest?.("div.highlight");
      if (!block || block.closest(".cell_output") || block.querySelector("button"))
        return;
      const button = block.appendChild(document.createElement("button"));
      button.className = "copy-button";
      button.textContent = "Copy";
      button.onclick = async () => {
        const code = block.querySelector("pre")?.textContent ?? "";
        try {
          await navigator.clipboard.writeText(code);
          button.textContent = "Copied";
        } catch {
          button.textContent = "Select the code to copy it";
        }
        setTimeout(() => button.replaceChildren("Copy"), 2000);
      };
    }
    body.addEventListener("pointerover", addCopyButton);
    body.addEventListener("focusin", addCopyButton);
  }

  function setUpMenus() {
    for (const menu of selectAll("nav[popover]")) {
      menu.addEventListener("click", ({ target }) => {
        if (/** @type {Element} */ (target).closest("a")) menu.togglePopover(false);
      });
    }
    const links = new Map(
      selectAll("#page-menu a").map((link) => [link.getAttribute("href"), link]),
    );
    const observer = new IntersectionObserver(
      (entries) => {
        const heading = entries.findLast((entry) => entry.isIntersecting)?.target;
        const current = links.get(
          heading?.querySelector(".headerlink")?.getAttribute("href") ?? "",
        );
        for (const link of current ? links.values() : []) {
          link.ariaCurrent = link === current ? "location" : null;
        }
      },
      { rootMargin: "0px 0px -70% 0px" },
    );
    for (const heading of selectAll("article :is(h2, h3)")) observer.observe(heading);
  }

  /** A link to an optional exercise shows it. */
  function openLinkedExercise() {
    const target = document.querySelector(":target");
    const optional = target
      ?.closest("section")
      ?.querySelector(":scope > .exercise > .optional");
    if (!target?.id.startsWith("after-")) optional?.setAttribute("open", "");
  }

  setUpThemeButton();
  setUpPrinting();
  setUpCopyButtons();
  setUpMenus();
  openLinkedExercise();
  addEventListener("hashchange", openLinkedExercise);
})();
