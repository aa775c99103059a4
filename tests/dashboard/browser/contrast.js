// For each visible text and placeholder: its words, and its WCAG contrast with what lies behind it.
() => {
  const pen = new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });
  const paint = (colour, opacity = 1) => {
    Object.assign(pen, { fillStyle: colour, globalAlpha: opacity });
    pen.fillRect(0, 0, 1, 1);
  };
  const luminance = () => {
    const linear = (value) => (value <= 0.04045 ? value / 12.92 : ((value + 0.055) / 1.055) ** 2.4);
    const [red, green, blue] = [...pen.getImageData(0, 0, 1, 1).data].map((c) => linear(c / 255));
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue;
  };
  const lineage = (node) => (node ? [...lineage(node.parentElement), node] : []);

  function contrast(element, pseudo) {
    let opacity = 1;
    paint("white");
    for (const style of lineage(element).map((each) => getComputedStyle(each))) {
      opacity *= style.opacity;
      paint(style.backgroundColor, opacity);
    }
    const behind = luminance();
    const style = getComputedStyle(element, pseudo);
    paint(element instanceof SVGElement ? style.fill : style.color, opacity);
    const text = luminance();
    return (Math.max(text, behind) + 0.05) / (Math.min(text, behind) + 0.05);
  }

  const found = [];
  for (const element of document.body.querySelectorAll(":not([aria-disabled=true])")) {
    if (!element.checkVisibility({ visibilityProperty: true })) continue;
    const texts = [...element.childNodes].filter((node) => node instanceof Text);
    const words = texts.map((node) => node.data).join("").trim() || element.value;
    if (words) found.push([String(words), contrast(element)]);
    if (element.placeholder) found.push([element.placeholder, contrast(element, "::placeholder")]);
  }
  return found;
}
