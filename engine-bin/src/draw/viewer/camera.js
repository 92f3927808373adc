// From map units to pixels, and the pointer gestures that change it.

class Camera {
  /** @param {HTMLCanvasElement} canvas */
  constructor(canvas) {
    this.canvas = canvas;
    /** The point of the map at the middle of the canvas. */
    this.x = 0;
    this.y = 0;
    /** Pixels to the unit. */
    this.scale = 1;
    this.width = 1;
    this.height = 1;
    this.measure();
  }

  measure() {
    this.width = this.canvas.clientWidth;
    this.height = this.canvas.clientHeight;
    this.canvas.width = Math.round(this.width * devicePixelRatio);
    this.canvas.height = Math.round(this.height * devicePixelRatio);
  }

  /** @param {number} x */
  left(x) {
    return (x - this.x) * this.scale + this.width / 2;
  }

  /** @param {number} y */
  top(y) {
    return (y - this.y) * this.scale + this.height / 2;
  }

  /**
   * The part of the map that shows.
   * @returns {Rect}
   */
  visible() {
    const [across, down] = [this.width / 2 / this.scale, this.height / 2 / this.scale];
    return [this.x - across, this.y - down, this.x + across, this.y + down];
  }

  /** @param {Rect} rect */
  fit([x0, y0, x1, y1]) {
    [this.x, this.y] = [(x0 + x1) / 2, (y0 + y1) / 2];
    this.scale = Math.min(0.92 * this.width / (x1 - x0), 0.86 * this.height / (y1 - y0));
  }

  /**
   * @param {number} right Pixels.
   * @param {number} down
   */
  pan(right, down) {
    this.x += right / this.scale;
    this.y += down / this.scale;
  }

  /**
   * Keeps the point under the given pixel in place.
   * @param {number} factor
   */
  zoom(factor, left = this.width / 2, top = this.height / 2) {
    this.pan(left - this.width / 2, top - this.height / 2);
    this.scale = Math.min(1e5, Math.max(1e-4, this.scale * factor));
    this.pan(this.width / 2 - left, this.height / 2 - top);
  }

  /**
   * @param {(panned: boolean) => void} changed
   * @param {(left: number, top: number) => void} clicked
   */
  listen(changed, clicked) {
    const canvas = this.canvas;
    /** @type {{left: number, top: number, hasPanned: boolean} | null} */
    let drag = null;
    canvas.onpointerdown = (event) => {
      drag = { left: event.clientX, top: event.clientY, hasPanned: false };
      canvas.setPointerCapture(event.pointerId);
    };
    canvas.onpointermove = (event) => {
      if (!drag) return;
      const [right, down] = [drag.left - event.clientX, drag.top - event.clientY];
      // A hand shakes a little in a click.
      if (!drag.hasPanned && Math.hypot(right, down) < 4) return;
      drag = { left: event.clientX, top: event.clientY, hasPanned: true };
      this.pan(right, down);
      changed(true);
    };
    canvas.onpointerup = (event) => {
      if (drag && !drag.hasPanned) clicked(event.offsetX, event.offsetY);
      drag = null;
    };
    canvas.addEventListener("wheel", (event) => {
      event.preventDefault();
      this.zoom(Math.exp(-event.deltaY * (event.deltaMode ? 0.05 : 0.002)), event.offsetX, event.offsetY);
      changed(false);
    }, { passive: false });
    new ResizeObserver(() => {
      this.measure();
      changed(false);
    }).observe(canvas);
  }
}
