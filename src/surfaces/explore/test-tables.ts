/** Made-up tables of three quite different kinds. The same seed gives the same rows. */
export type Records = Record<string, string | number | boolean | null>[];

function dice(seed: number) {
  let state = seed;
  const next = (): number => {
    state = (state * 48271) % 2147483647;
    return state / 2147483647;
  };
  return {
    next,
    /** Earlier items are likelier. */
    pick: <T>(items: T[]): T => items[Math.floor(next() ** 1.6 * items.length)] as T,
    day: (from: string, days: number): string =>
      new Date(Date.parse(from) + Math.floor(next() * days) * 86_400_000).toISOString().slice(0, 10),
  };
}

export function orders(count = 1500): Records {
  const { next, pick, day } = dice(7);
  const firms = ["Acme", "Globex", "Initech", "Café Zürich", "Umbrella", "Hooli"];
  const customers = ["Ltd", "GmbH", "Inc", "Trading"].flatMap((kind) => firms.map((firm) => `${firm} ${kind}`));
  return Array.from({ length: count }, (_, i) => {
    const [quantity, price] = [1 + Math.floor(next() * 9), 5 + Math.floor(next() * 15000) / 100];
    return {
      order_id: 10001 + i,
      order_date: day("2024-01-01", 900),
      customer_name: pick(customers),
      region: pick(["North", "South", "East", "West", "North East"]),
      country: pick(["US", "DE", "FR", "JP"]),
      product: pick(["Desk lamp", "Office chair", "Standing desk", "Monitor", "Keyboard", "Notebook"]),
      zip: pick(["00420", "90210", "10115", "75001"]),
      quantity,
      unit_price: price,
      total: Number((quantity * price).toFixed(2)),
      status: pick(["shipped", "pending", "cancelled", "returned"]),
      paid: next() < 0.8,
    };
  });
}

/** Nothing was opened in August 2025. */
export function tickets(): Records {
  const { next, pick, day } = dice(11);
  const troubles = [
    "Cannot log in to",
    "Refund wanted for",
    "Password reset for",
    "Crash when opening",
    "Slow export of",
  ];
  return Array.from({ length: 600 }, (_, i) => {
    const opened = day("2025-03-01", 400).replace("2025-08", "2025-07");
    const status = pick(["Closed", "Open", "In progress", "On hold"]);
    return {
      id: i + 1,
      subject: `${pick(troubles)} account ${1000 + i}`,
      status,
      priority: pick(["Low", "Medium", "High", "Urgent"]),
      assignee: pick(["Team Red", "Team Blue", null, "Team Green"]),
      channel: pick(["email", "chat", "phone"]),
      createdAt: `${opened}T${10 + (i % 9)}:30:00`,
      closedAt: status === "Closed" ? `${day(opened, 20)}T19:00:00` : null,
      resolutionHours: status === "Closed" ? Math.round(next() * 900) / 10 : null,
      rating: next() < 0.5 ? 1 + Math.floor(next() * 5) : null,
    };
  });
}

export function transactions(): Records {
  const { next, pick, day } = dice(23);
  const shops = [
    ["TESCO STORES", "Groceries"],
    ["STARBUCKS", "Eating out"],
    ["AMAZON MKTPLACE", "Shopping"],
    ["SHELL", "Transport"],
    ["CITY LETTINGS", "Rent"],
    ["PAYROLL", "Salary"],
  ];
  return Array.from({ length: 500 }, (_, i) => {
    const [shop, category = ""] = pick(shops);
    const size = Math.round(next() * (category === "Salary" ? 300_000 : category === "Rent" ? 90_000 : 15_000)) / 100;
    return {
      "Booking Date": day("2025-01-01", 540),
      Description: `${shop} ${4000 + i}`,
      Category: next() < 0.05 ? null : category,
      "Amount (EUR)": category === "Salary" ? size : -size,
      Balance: Math.round(next() * 500_000) / 100,
    };
  });
}
