// Requests to the workbench's own server. Each carries the token from the page's address.

const token = new URLSearchParams(location.search).get("token");

export function address(path, params = {}) {
  const given = Object.entries(params).filter(([, value]) => value || value === 0);
  return `${path}?${new URLSearchParams([...given, ["token", token]])}`;
}

export async function request(path, params, options) {
  const response = await fetch(address(path, params), options).catch(() => {
    throw new Error("The workbench has stopped. Your changes so far are saved; run hdptopics open again to go on.");
  });
  if (!response.ok) throw new Error((await response.json()).error);
  return response;
}

export const get = async (name, params) => (await request(`api/${name}`, params)).json();

export async function post(name, values = {}, params = {}) {
  const options = { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(values) };
  return (await request(`api/${name}`, params, options)).json();
}

export const upload = async (file) =>
  (await request("api/upload", { name: file.name }, { method: "POST", body: file })).json();
