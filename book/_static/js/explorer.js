// Explorers: a slider that picks one of the frames drawn when the book was built.
addEventListener("DOMContentLoaded", () => {
  for (const plate of document.querySelectorAll("[data-explorer]")) {
    const { frames, ticks } = JSON.parse(plate.dataset.explorer);
    const slider = plate.querySelector("input");
    const show = () => {
      const frame = frames[slider.value];
      plate.querySelector(".on-light").src = plate.querySelector(".save").href = frame.light;
      plate.querySelector(".on-dark").src = frame.dark;
      plate.querySelector(".tick").textContent = slider.ariaValueText = ticks[slider.value];
    };
    slider.addEventListener("input", show);
    plate.querySelector(".slider").hidden = false;
    show();

    // Fetch the other frames as the figure nears the screen, so that dragging is smooth.
    const preload = ([{ isIntersecting }]) => {
      if (!isIntersecting) return;
      const theme = getComputedStyle(plate).colorScheme;
      plate.preloaded = frames.map((frame) => Object.assign(new Image(), { src: frame[theme] }));
    };
    new IntersectionObserver(preload, { rootMargin: "400px" }).observe(plate);
  }
});
