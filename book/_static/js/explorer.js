// Explorers: a slider that picks one of the frames drawn when the book was built.
addEventListener("DOMContentLoaded", () => {
  for (const plate of document.querySelectorAll("[data-explorer]")) {
    const { frames, ticks } = JSON.parse(plate.dataset.explorer);
    const slider = plate.querySelector("input");
    const show = () => {
      const stem = frames[slider.value];
      for (const [theme, dark] of [["light", ""], ["dark", ".dark"]]) {
        plate.querySelector(`.on-${theme} source`).srcset = `${stem}.narrow${dark}.svg`;
        plate.querySelector(`.on-${theme} img`).src = `${stem}${dark}.svg`;
      }
      plate.querySelector(".save").href = `${stem}.svg`;
      plate.querySelector(".tick").textContent = slider.ariaValueText = ticks[slider.value];
    };
    slider.addEventListener("input", show);
    plate.querySelector(".slider").hidden = false;
    show();

    // Fetch the other frames as the figure nears the screen, so that dragging is smooth.
    const preload = ([{ isIntersecting }]) => {
      if (!isIntersecting) return;
      const narrow = matchMedia(plate.querySelector("source").media).matches ? ".narrow" : "";
      const dark = getComputedStyle(plate).colorScheme === "dark" ? ".dark" : "";
      plate.preloaded = frames.map((stem) => Object.assign(new Image(), { src: `${stem}${narrow}${dark}.svg` }));
    };
    new IntersectionObserver(preload, { rootMargin: "400px" }).observe(plate);
  }
});
