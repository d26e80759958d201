// ISO 4217's minor units. Intl is no substitute: it gives the decimals that are usually shown, such as 0 for rupiah.
const CODES_BY_DECIMALS = {
  0: "BIF CLP DJF GNF ISK JPY KMF KRW PYG RWF UGX UYI VND VUV XAF XOF XPF",
  3: "BHD IQD JOD KWD LYD OMR TND",
  4: "CLF UYW",
};

/** How many minor units make one major unit: 100 for dollars, 1 for yen. Undefined for what is no currency code. */
export function minorUnitsIn(currency: string): number | undefined {
  if (!/^[a-z]{3}$/i.test(currency)) return undefined;
  const unusual = Object.entries(CODES_BY_DECIMALS).find(([, codes]) => codes.includes(currency.toUpperCase()));
  return 10 ** Number(unusual?.[0] ?? 2);
}
