// Vitest wants a default export, and would load anything that this file imports a second time.
import { createRequire } from 'node:module';

export default createRequire(import.meta.url)('./driver.cjs').Reporter;
