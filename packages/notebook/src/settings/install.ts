import { create } from "zustand";

/** The browser's offer to install the notebook. Only Chromium makes one, once, soon after the page loads. */
export const useInstallOffer = create<{ accept?: () => void }>(() => ({}));

export function keepInstallOffer(): void {
  const withdraw = (): void => useInstallOffer.setState({ accept: undefined });
  addEventListener("beforeinstallprompt", (event) => {
    const offer = event as Event & { prompt(): Promise<unknown> };
    useInstallOffer.setState({ accept: () => void offer.prompt().finally(withdraw) });
  });
  addEventListener("appinstalled", withdraw);
}
