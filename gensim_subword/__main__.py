from gensim_subword.cli.main import main

if __name__ == "__main__":
    main()
